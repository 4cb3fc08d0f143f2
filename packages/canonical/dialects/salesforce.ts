import type { Condition } from "../conditions.ts";
import type { Field } from "../mapping.ts";
import { recordsAt, valueAt } from "../paths.ts";
import type { Value } from "../values.ts";
import { type Dialect, textOrNull } from "./dialect.ts";
import { FIELDS_AS_BODY, inPath, inQuery, operation } from "./openapi.ts";

const ROOT = "/services/data/v63.0";
const SIGNS = { eq: "=", ne: "!=", lt: "<", lte: "<=", gt: ">", gte: ">=" };
const OPERATIONS = { find: "query", create: "create_record", update: "update_record", describe: "describe_sobject" };

// SOQL and SOSL Reference, "Quoted String Escape Sequences".
const ESCAPES: Record<string, string> = { "\n": "n", "\r": "r", "\t": "t", "\b": "b", "\f": "f" };
const escaped = (text: string): string => text.replace(/[\\'"\n\r\t\b\f]/g, (mark) => `\\${ESCAPES[mark] ?? mark}`);

function literal({ type }: Field, value: Value): string {
  return typeof value === "string" && type !== "date" && type !== "datetime" ? `'${escaped(value)}'` : String(value);
}

function clause({ field, op, value }: Condition): string {
  if (op === "contains") return `${field.source} LIKE '%${escaped(String(value)).replace(/[%_]/g, "\\$&")}%'`;
  if (op !== "in") return `${field.source} ${SIGNS[op]} ${literal(field, value)}`;
  return value.length === 0
    ? "Id = null"
    : `${field.source} IN (${value.map((one) => literal(field, one)).join(", ")})`;
}

export const salesforce: Dialect = {
  objects: {
    account: {
      source: "Account",
      readOnly: true,
      fields: { id: "Id", name: "Name", domain: "Website", industry: "Industry" },
    },
    opportunity: {
      source: "Opportunity",
      fields: {
        id: "Id",
        name: "Name",
        stage: "StageName",
        type: "Type",
        next_step: "NextStep",
        amount: { source: "Amount", type: "number" },
        close_date: { source: "CloseDate", type: "date" },
        closed: { source: "IsClosed", type: "boolean", readOnly: true },
        updated_at: { source: "LastModifiedDate", type: "datetime", readOnly: true },
        "account.id": "AccountId",
        "account.name": "Account.Name",
        "account.domain": "Account.Website",
      },
    },
  },
  spec: {
    openapi: "3.1.0",
    info: { title: "Salesforce REST API: records", version: "63.0" },
    paths: {
      [`${ROOT}/query`]: { get: operation("query", "Run a SOQL query", [{ ...inQuery("q"), required: true }]) },
      [`${ROOT}/sobjects`]: { get: operation("list_sobjects", "List the objects", []) },
      [`${ROOT}/sobjects/{sObject}/describe`]: {
        get: operation("describe_sobject", "Describe an object's fields", [inPath("sObject")]),
      },
      [`${ROOT}/sobjects/{sObject}`]: {
        post: operation("create_record", "Create a record", [inPath("sObject")], FIELDS_AS_BODY),
      },
      [`${ROOT}/sobjects/{sObject}/{recordId}`]: {
        patch: operation("update_record", "Change a record", [inPath("sObject"), inPath("recordId")], FIELDS_AS_BODY),
      },
    },
  },
  queries: true,
  choosing: ["q", "sObject"],
  operationFor: (_shape, verb) => OPERATIONS[verb],
  recordsPath: () => "records",

  // Pages by Id. Following a query locator would be another operation, whose fields policy could not see.
  find({ source }, { fields, where, limit, cursor }) {
    const selected = [...new Set(["Id", ...fields.map((field) => field.source)])].join(", ");
    const clauses = [...where.map(clause), ...(cursor === undefined ? [] : [`Id > '${escaped(cursor)}'`])];
    const filter = clauses.length > 0 ? ` WHERE ${clauses.join(" AND ")}` : "";
    return { q: `SELECT ${selected} FROM ${source}${filter} ORDER BY Id LIMIT ${limit}` };
  },
  // An id may be asked for by its first 15 characters, and comes back with 18.
  asAsked: ({ value }, actual) =>
    typeof actual === "string" && /^[a-z0-9]{15}[A-Z0-5]{3}$/i.test(actual)
      ? [value].flat().find((one) => one === actual.slice(0, 15))
      : undefined,
  nextCursor(_shape, { limit }, { body }, records) {
    // A batch may be shorter than the limit, and then `done` is false.
    if (records.length === 0 || (records.length < limit && valueAt(body, "done") === true)) return undefined;
    return textOrNull(records.at(-1)?.Id);
  },

  write: ({ source }, values, recordId) => ({
    ...Object.fromEntries(values.map(([field, value]) => [field.source, value])),
    sObject: source,
    ...(recordId !== undefined && { recordId }),
  }),
  createdId: (_shape, body) => valueAt(body, "id"),

  describe: ({ source }) => ({ sObject: source }),
  // A field that the account may not read is left out of the answer.
  fieldsIn: (_shape, body) =>
    recordsAt(body, "fields")?.map((field) => ({
      source: String(field.name ?? ""),
      label: textOrNull(field.label),
      type: textOrNull(field.type),
      custom: field.custom === true,
      relation: textOrNull(field.relationshipName) ?? undefined,
      values:
        field.type === "picklist"
          ? recordsAt(field, "picklistValues")?.flatMap(({ value, active }) => (active ? String(value) : []))
          : undefined,
      readable: valueAt(body, "queryable") !== false,
      creatable: field.createable === true && valueAt(body, "createable") !== false,
      updatable: field.updateable === true && valueAt(body, "updateable") !== false,
    })),
  listing: {
    operation: "list_sobjects",
    input: {},
    objectsIn: (body) =>
      (recordsAt(body, "sobjects") ?? [])
        .filter(({ queryable }) => queryable)
        .map(({ name, label, custom }) => ({
          source: String(name),
          label: textOrNull(label),
          custom: custom === true,
        })),
  },
};
