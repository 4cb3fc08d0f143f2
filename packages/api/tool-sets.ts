import { z } from "zod";
import { label, MAX_GROUPS, MAX_TOOL_SET_ENTRIES } from "#core";
import { operations, page } from "./operation.ts";

export const TOOL_SET_NAME = /^[a-z0-9][a-z0-9_-]{0,39}$/;

export const ToolSetName = z.string().regex(TOOL_SET_NAME, "must be up to 40 lower-case letters, digits, - and _");

const distinct = (items: string[]): string[] => [...new Set(items)].sort();

export const ToolSet = z.strictObject({
  commands: z
    .array(label.regex(/^[\w*.-]+$/, "must be a command's name, or a pattern such as files_read_*"))
    .max(MAX_TOOL_SET_ENTRIES)
    .overwrite(distinct)
    .describe("Names, and patterns in which * is any text."),
  groups: z
    .array(label)
    .max(MAX_GROUPS)
    .overwrite(distinct)
    .default([])
    .describe("The teams that may connect to it. With none, every member may."),
});
export type ToolSet = z.infer<typeof ToolSet>;

export const ToolSetView = z.object({
  name: z.string(),
  commands: z.array(z.string()),
  groups: z.array(z.string()),
  url: z.string().describe("Where hosts connect to it."),
  unmatched: z.array(z.string()).describe("For admins and auditors: the entries that fit no tool."),
});
export type ToolSetView = z.infer<typeof ToolSetView>;

const ByName = z.object({ name: ToolSetName });

export const TOOL_SET_OPERATIONS = operations({
  "GET /tool-sets": {
    summary: "List the tool sets that you may connect to or, for admins and auditors, all",
    output: page(ToolSetView),
  },
  "GET /tool-sets/:name": { summary: "Read a tool set", params: ByName, output: ToolSetView },
  "PUT /tool-sets/:name": {
    summary: "Make or replace a tool set: a shorter list of tools, at a URL of its own",
    params: ByName,
    body: ToolSet,
    output: ToolSetView,
    command: "set_tool_set",
    refusals: ["conflict"],
  },
  "DELETE /tool-sets/:name": { summary: "Delete a tool set", params: ByName, output: null, command: "delete_tool_set" },
});
