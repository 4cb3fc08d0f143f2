import type { MappedField, MappedObject, Mapping } from "#api";

export const VERBS = ["find", "create", "update", "describe"] as const;
export type Verb = (typeof VERBS)[number];

export interface Field extends MappedField {
  name: string;
  type: NonNullable<MappedField["type"]>;
}

/** A mapped object, with the tenant's own settings merged over the preset's. */
export interface Shape extends Omit<MappedObject, "fields" | "source"> {
  name: string;
  source: string;
  fields: Field[];
}

export function shapesOf(preset: Record<string, MappedObject>, { objects = {} }: Mapping): Shape[] {
  const byName = <T>(map: Record<string, T>): [string, T][] => Object.entries(map).sort(([a], [b]) => (a < b ? -1 : 1));
  return byName({ ...preset, ...objects }).flatMap(([name, own]) => {
    if (!own) return [];
    const base = Object.hasOwn(preset, name) ? preset[name] : undefined;
    const fields = byName({ ...base?.fields, ...own.fields }).flatMap(([field, given]): Field[] => {
      if (!given) return [];
      const type = /(^|\.)domain$/.test(field) ? "domain" : "string";
      return [{ name: field, type, ...(typeof given === "string" ? { source: given } : given) } as Field];
    });
    return [{ ...base, ...own, name, source: own.source ?? base?.source ?? name, fields }];
  });
}
