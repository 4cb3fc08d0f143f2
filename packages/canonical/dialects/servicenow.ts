import { isRecord, Refusal } from "#core";
import type { Condition } from "../conditions.ts";
import type { Field } from "../mapping.ts";
import { recordsAt, valueAt } from "../paths.ts";
import type { Value } from "../values.ts";
import { type Dialect, textOrNull } from "./dialect.ts";
import { FIELDS_AS_BODY, inPath, inQuery, operation } from "./openapi.ts";

const SIGNS = { eq: "=", ne: "!=", lt: "<", lte: "<=", gt: ">", gte: ">=", contains: "LIKE" };
const OPERATIONS = { find: "list_records", create: "create_record", update: "update_record", describe: "table_meta" };

const isCustom = (name: string): boolean => /^[ux]_/.test(name);

function spelt({ name, type }: Field, value: Value): string {
  const text = String(value ?? "");
  if (/^\s*javascript\s*:/i.test(text))
    throw new Refusal("invalid_input", `ServiceNow would run this value of ${name} as a script.`, { field: name });
  return type === "datetime" ? text.slice(0, 19).replace("T", " ") : text;
}

/** An encoded query has no quoting, so a value that would be read as part of the query is refused. */
function term(field: Field, value: Value, inList = false): string {
  const text = spelt(field, value);
  if (!/[\^\p{Cc}]|javascript\s*:/iu.test(text) && !(inList && text.includes(","))) return text;
  const message = `ServiceNow cannot search ${field.name} for a value with ^, a line break, javascript: or, in a list, a comma.`;
  throw new Refusal("invalid_input", message, { field: field.name });
}

function clause({ field, op, value }: Condition): string {
  if (op === "in")
    return value.length === 0 ? "sys_idISEMPTY" : `${field.source}IN${value.map((one) => term(field, one, true))}`;
  if (value === null || value === "") return `${field.source}${op === "eq" ? "ISEMPTY" : "ISNOTEMPTY"}`;
  const plain = `${field.source}${SIGNS[op]}${term(field, value)}`;
  // Its != leaves out the records that have no value. ^OR binds tighter than ^.
  return op === "ne" ? `${plain}^OR${field.source}ISEMPTY` : plain;
}

const STATES = { new: "1", in_progress: "2", on_hold: "3", resolved: "6", closed: "7", cancelled: "8" };

export const servicenow: Dialect = {
  objects: {
    account: { source: "core_company", readOnly: true, fields: { id: "sys_id", name: "name", domain: "website" } },
    incident: {
      source: "incident",
      fields: {
        id: "sys_id",
        number: { source: "number", readOnly: true },
        title: "short_description",
        description: "description",
        state: { source: "state", values: STATES },
        priority: { source: "priority", type: "number", readOnly: true },
        impact: { source: "impact", type: "number" },
        urgency: { source: "urgency", type: "number" },
        opened_at: { source: "opened_at", type: "datetime" },
        updated_at: { source: "sys_updated_on", type: "datetime", readOnly: true },
        "account.id": "company",
        "account.name": "company.name",
        "account.domain": "company.website",
      },
    },
  },
  spec: {
    openapi: "3.1.0",
    info: { title: "ServiceNow Table API", version: "2" },
    paths: {
      "/api/now/table/{tableName}": {
        get: operation("list_records", "List a table's records", [
          inPath("tableName"),
          inQuery("sysparm_query"),
          inQuery("sysparm_fields"),
          inQuery("sysparm_limit", "integer"),
          inQuery("sysparm_offset", "integer"),
          inQuery("sysparm_exclude_reference_link", "boolean"),
        ]),
        post: operation("create_record", "Create a record", [inPath("tableName")], FIELDS_AS_BODY),
      },
      "/api/now/table/{tableName}/{sys_id}": {
        patch: operation("update_record", "Change a record", [inPath("tableName"), inPath("sys_id")], FIELDS_AS_BODY),
      },
      "/api/now/ui/meta/{tableName}": {
        get: operation("table_meta", "Describe a table's columns", [inPath("tableName")]),
      },
    },
  },
  queries: true,
  choosing: ["tableName", "sysparm_query", "sysparm_fields"],
  operationFor: (_shape, verb) => OPERATIONS[verb],
  recordsPath: () => "result",

  find({ source }, { fields, where, limit, cursor = "0" }) {
    if (!/^\d{1,9}$/.test(cursor)) throw new Refusal("invalid_input", "That cursor is not one of this command's.");
    return {
      tableName: source,
      sysparm_query: [...where.map(clause), "ORDERBYsys_id"].join("^"),
      sysparm_fields: [...new Set(fields.map((field) => field.source))].join(),
      sysparm_exclude_reference_link: true,
      sysparm_limit: limit,
      sysparm_offset: Number(cursor),
    };
  },
  // ServiceNow applies access rules after paging, so only the Link header says whether a short page is the last.
  nextCursor(_shape, { limit, cursor = "0" }, { next, incomplete }, records) {
    const offset = valueAt(next, "sysparm_offset");
    if (offset !== undefined) return String(offset);
    return incomplete || records.length >= limit ? String(Number(cursor) + limit) : undefined;
  },

  write: ({ source }, values, id) => ({
    ...Object.fromEntries(values.map(([field, value]) => [field.source, spelt(field, value)])),
    tableName: source,
    ...(id !== undefined && { sys_id: id }),
  }),
  createdId: (_shape, body) => valueAt(body, "result.sys_id"),

  describe: ({ source }) => ({ tableName: source }),
  fieldsIn(_shape, body) {
    const columns = valueAt(body, "result.columns");
    if (!isRecord(columns)) return undefined;
    // Every table has a sys_id, listed or not.
    return Object.entries({ sys_id: { read_only: true }, ...columns }).map(([source, column]) => {
      const choices = recordsAt(column, "choices")?.flatMap(({ value }) => (value === "" ? [] : String(value)));
      const writable = valueAt(column, "read_only") !== true;
      return {
        source,
        label: textOrNull(valueAt(column, "label")),
        type: textOrNull(valueAt(column, "type")),
        custom: isCustom(source),
        relation: source,
        values: choices?.length ? choices : undefined,
        readable: true,
        creatable: writable,
        updatable: writable,
      };
    });
  },
  listing: {
    operation: "list_records",
    input: { tableName: "sys_db_object", sysparm_fields: "name,label", sysparm_limit: 10_000 },
    objectsIn: (body) =>
      (recordsAt(body, "result") ?? []).map(({ name, label }) => ({
        source: String(name),
        label: textOrNull(label),
        custom: isCustom(String(name)),
      })),
  },
};
