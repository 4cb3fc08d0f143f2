const object = (properties, rest = {}) => ({ type: "object", properties, ...rest });
const TEXT = { type: "string" };
const DRAFT_07 = "http://json-schema.org/draft-07/schema#";
const NODE = object({ name: TEXT, children: { type: "array", items: { $ref: "#/$defs/Node" } } });

/** Tools that some host refuses as they are. Each comes with an input that its server takes. */
const ODD = {
  any_value: [{ inputSchema: object({ value: true, never: false }) }, { value: [1] }],
  null_required: [{ inputSchema: object({ q: TEXT }, { required: null }) }, { q: "a" }],
  list_of_properties: [{ inputSchema: object([]) }, {}],
  no_schema: [{ inputSchema: undefined }, {}],
  empty_list: [{ inputSchema: [] }, {}],
  no_type: [{ inputSchema: { $ref: "#/$defs/Node", $defs: { Node: NODE } } }, { name: "a" }],
  or_null: [{ inputSchema: object({ q: TEXT }, { type: ["object", "null"] }) }, { q: "a" }],
  lost_output: [{ outputSchema: object({ got: { $ref: "#/$defs/Gone" } }) }, {}],
  old_output: [{ outputSchema: object({ got: {} }, { $schema: DRAFT_07 }) }, {}],
  python_output: [{ outputSchema: object({ got: { pattern: "(?P<a>x)\\Z" } }) }, {}],
  either: [
    {
      inputSchema: {
        type: "object",
        oneOf: [
          object({ id: { type: "integer" } }, { required: ["id"] }),
          object({ email: TEXT }, { required: ["email"] }),
        ],
      },
    },
    { email: "a@example.com" },
  ],
  no_items: [{ inputSchema: object({ tags: { type: "array" } }) }, { tags: ["a", 1] }],
  tuple: [
    { inputSchema: object({ at: { type: "array", items: [TEXT, TEXT] } }, { $schema: DRAFT_07 }) },
    { at: ["a", "b"] },
  ],
  draft_04: [
    { inputSchema: object({ n: { id: "n", type: "int", required: true, minimum: 0, exclusiveMinimum: true } }) },
    { n: 1 },
  ],
  tree: [
    { inputSchema: object({ root: { $ref: "#/$defs/Node" } }, { $defs: { Node: NODE } }) },
    { root: { name: "a", children: [{ name: "b", children: [] }] } },
  ],
  odd_names: [
    { inputSchema: object({ "Sent<": TEXT, "Sent>": TEXT, $filter: TEXT, "page[size]": { type: "integer" } }) },
    { "Sent<": "2026", "page[size]": 5 },
  ],
  free_form: [{ inputSchema: object({ id: TEXT }, { additionalProperties: true }) }, { id: "1", colour: "red" }],
};

const echo = (got) => ({ content: [{ type: "text", text: JSON.stringify({ got }) }], structuredContent: { got } });

export const ODD_INPUTS = Object.fromEntries(Object.entries(ODD).map(([name, [, input]]) => [name, input]));

/** Those that cannot be mended, with words of the reason. */
export const UNUSABLE = { bad_header: "x-mcp-header", header_on_list: "x-mcp-header", lost_input: "$ref" };

/** Every odd tool, for an `McpUpstream`. Each answers with the arguments that it got. */
export const oddTools = () =>
  Object.fromEntries(
    Object.entries({
      ...Object.fromEntries(Object.entries(ODD).map(([name, [tool]]) => [name, tool])),
      bad_header: { inputSchema: object({ region: { ...TEXT, "x-mcp-header": "My Region" } }) },
      header_on_list: { inputSchema: object({ ids: { type: "array", items: { ...TEXT, "x-mcp-header": "Id" } } }) },
      lost_input: { inputSchema: object({ a: { $ref: "#/$defs/Gone" } }) },
      app_only: { _meta: { ui: { visibility: ["app"], resourceUri: "ui://page" } } },
    }).map(([name, tool]) => [name, { ...tool, run: echo }]),
  );

/** What some host would refuse in a listed tool. */
export function hostFaults({ inputSchema, outputSchema }): string[] {
  const faults = [];
  if (inputSchema.type !== "object") faults.push("no object at the top");
  faults.push(...["oneOf", "anyOf", "allOf", "not", "enum"].filter((keyword) => keyword in inputSchema));
  faults.push(...Object.keys(inputSchema.properties ?? {}).filter((name) => !/^[\w.-]{1,64}$/.test(name)));
  faults.push(...(inputSchema.required ?? []).filter((name) => !Object.hasOwn(inputSchema.properties, name)));
  JSON.stringify(inputSchema, (key, value) => {
    if (key.startsWith("x-")) return undefined;
    if (key === "$ref" && typeof value === "string") faults.push(`$ref ${value}`);
    if ([value?.type].flat().includes("array") && value.items?.constructor !== Object)
      faults.push(`no items in ${key}`);
    if (key === "properties" && Object.values(value).some((one) => typeof one === "boolean")) faults.push("a boolean");
    return value;
  });
  if (/draft-0/.test(outputSchema?.$schema)) faults.push("an old dialect");
  return faults;
}
