import { z } from "zod";
import { fence, holdsWords, MAX_LABEL_CHARS, MAX_PAGE_ITEMS } from "#core";
import { type Provider, readCommand } from "#invoke";

const Link = z.object({ uri: z.string(), title: z.string(), description: z.string().optional() });

const getWorkflowTemplate = readCommand({
  name: "get_workflow_template",
  title: "Get a workflow's instructions",
  description:
    "Gives a workflow's instructions and the resources that it needs. Use it when the user asks for a compliance pack " +
    "(prepare_compliance_pack), an audit response (prepare_audit_response) or a board pack (prepare_board_pack), " +
    "unless they already started that prompt.",
  input: z.strictObject({ name: z.string().max(MAX_LABEL_CHARS).describe("The workflow's name.") }),
  output: z.object({
    name: z.string(),
    instructions: z.string(),
    arguments: z.array(z.object({ name: z.string(), description: z.string(), required: z.boolean() })),
    resources: z.array(Link),
  }),
  async run(by, { name }, catalog) {
    const { text, links } = await catalog.getPrompt(by, name);
    return {
      name,
      instructions: text,
      arguments: catalog
        .prompt(name)
        .arguments.map(({ name, description, required }) => ({ name, description, required })),
      resources: links.map((link) => Link.parse(link)),
    };
  },
  present(template) {
    const asked = template.arguments.map(({ name, description }) => `${name} (${description})`).join(", ");
    return `${template.instructions}\n\nRead resources with read_resource. Ask the user for what you lack of: ${asked}.`;
  },
});

const findResources = readCommand({
  name: "find_resources",
  title: "Find resources",
  description:
    "Finds documents, drafts, filings and approval requests, and gives their URIs for read_resource. " +
    "Use it when you cannot list resources yourself.",
  input: z.strictObject({
    query: z.string().max(MAX_LABEL_CHARS).optional().describe("Words to look for. Leave it out to list everything."),
    cursor: z.string().max(1_000).optional().describe("next_cursor from the last answer."),
  }),
  output: z.object({ resources: z.array(Link), next_cursor: z.string().optional() }),
  async run(by, { query = "", cursor }, catalog) {
    const { items, nextCursor } = await catalog.listResources(by, cursor, query.trim() ? MAX_PAGE_ITEMS : undefined);
    const found = items.filter(({ uri, title, description }) =>
      holdsWords(`${uri} ${title} ${description ?? ""}`, query),
    );
    return { resources: found.map((link) => Link.parse(link)), next_cursor: nextCursor ?? undefined };
  },
});

const readResource = readCommand({
  name: "read_resource",
  title: "Read a resource",
  description: "Gives the text of a resource by its URI. Use it when you cannot read resources yourself.",
  input: z.strictObject({ uri: z.string().max(2_000).describe("Such as compliance://documents/risk-register.") }),
  output: z.object({
    uri: z.string(),
    mime_type: z.string(),
    provenance: z.record(z.string(), z.unknown()),
    text: z.string().describe("The content, fenced as data."),
  }),
  async run(by, { uri }, catalog) {
    const { mimeType, provenance, text } = await catalog.readResource(by, uri);
    return { uri, mime_type: mimeType, provenance, text: fence(`the content of ${uri}`, text) };
  },
  present: ({ provenance, text }) => `${text}\n${fence("its provenance", JSON.stringify(provenance))}`,
});

/** Read-only stand-ins for prompts and resources, for hosts that have only tools. They go through the same catalog. */
export function bridge(): Provider {
  return { commands: [getWorkflowTemplate, findResources, readResource], resources: [], prompts: [] };
}
