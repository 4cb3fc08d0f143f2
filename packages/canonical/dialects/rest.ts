import { isRecord, type Json, Refusal } from "#core";
import type { Shape } from "../mapping.ts";
import { nested, recordsAt, valueAt } from "../paths.ts";
import { type Dialect, textOrNull } from "./dialect.ts";

/** Only the paging arguments are taken from a cursor, so a forged cursor cannot set any other. */
function pagingIn({ find }: Shape, input: unknown): Json {
  const names = find?.paging ?? ["cursor", "page", "offset"];
  return Object.fromEntries(Object.entries(isRecord(input) ? input : {}).filter(([name]) => names.includes(name)));
}

function readCursor(cursor: string): unknown {
  try {
    return JSON.parse(Buffer.from(cursor, "base64url").toString());
  } catch {
    throw new Refusal("invalid_input", "That cursor is not one of this command's.");
  }
}

const idSourceOf = ({ fields }: Shape): string => fields.find(({ name }) => name === "id")?.source ?? "id";

/** Any other service: the mapping names an operation for each verb. */
export const rest: Dialect = {
  objects: {},
  queries: false,
  operationFor: (shape, verb) => shape[verb]?.operation,
  recordsPath: ({ find }) => find?.records,

  find(shape, { where, cursor }) {
    const sent = where.flatMap(({ field, op, value }) => {
      const argument = shape.find?.filters?.[`${field.name} ${op}`];
      return argument && value !== null ? [[argument, value]] : [];
    });
    const page = cursor === undefined ? {} : pagingIn(shape, readCursor(cursor));
    return { ...Object.fromEntries(sent), ...page, ...shape.find?.with };
  },
  nextCursor(shape, { cursor }, { next, incomplete }) {
    if (!next) return incomplete ? null : undefined;
    const page = pagingIn(shape, next);
    const following = Buffer.from(JSON.stringify(page)).toString("base64url");
    return Object.keys(page).length === 0 || following === cursor ? null : following;
  },

  write(shape, values, id) {
    const body = nested(values.map(([field, value]) => [field.source, value]));
    if (id === undefined) return { ...body, ...shape.create?.with };
    return { ...body, [shape.update?.id ?? "id"]: id, ...shape.update?.with };
  },
  createdId: (shape, body) => valueAt(body, shape.create?.id ?? idSourceOf(shape)),

  describe: ({ describe }) => ({ ...describe?.with }),
  fieldsIn: ({ describe }, body) =>
    recordsAt(body, describe?.fields)?.map((field) => {
      const said = (key: keyof NonNullable<NonNullable<typeof describe>["keys"]>): unknown =>
        valueAt(field, describe?.keys?.[key] ?? key);
      const [source, values] = [String(said("name") ?? ""), said("values")];
      return {
        source,
        label: textOrNull(said("label")),
        type: textOrNull(said("type")),
        custom: field.custom === true,
        relation: source,
        values: Array.isArray(values) ? values.map((one) => String(isRecord(one) ? one.value : one)) : undefined,
        readable: said("readable") !== false,
        creatable: said("writable") !== false,
        updatable: said("writable") !== false,
      };
    }),
};
