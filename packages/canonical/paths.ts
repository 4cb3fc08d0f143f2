import { isRecord, type Json } from "#core";

/** What a dotted path holds, whether the service nests it or uses the whole path as one key. */
export function valueAt(value: unknown, path: string | undefined): unknown {
  if (!path) return value;
  if (isRecord(value) && Object.hasOwn(value, path)) return value[path];
  return path.split(".").reduce((at, key) => (isRecord(at) && Object.hasOwn(at, key) ? at[key] : undefined), value);
}

export function nested(entries: [path: string, value: unknown][]): Json {
  const root: Json = {};
  for (const [path, value] of entries) {
    const keys = path.split(".");
    let at = root;
    for (const key of keys.slice(0, -1)) {
      if (!Object.hasOwn(at, key) || !isRecord(at[key])) at[key] = {};
      at = at[key] as Json;
    }
    at[keys.at(-1) as string] = value;
  }
  return root;
}

export const recordsAt = (value: unknown, path: string | undefined): Json[] | undefined => {
  const list = valueAt(value, path);
  return Array.isArray(list) ? list.filter(isRecord) : undefined;
};
