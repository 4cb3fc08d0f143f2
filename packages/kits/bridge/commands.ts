import { z } from "zod";
import type { Command, Prompt, SearchHit, Source } from "#catalog";
import {
  fence,
  holdsWords,
  MAX_LABEL_CHARS,
  MAX_PAGE_ITEMS,
  MAX_PASSAGES,
  MAX_QUERY_CHARS,
  MAX_URL_CHARS,
} from "#core";
import { isQuestion } from "#documents";
import { readCommand } from "#invoke";

const Link = z.object({ uri: z.string(), title: z.string(), description: z.string().optional() });

const WORKFLOWS_NAMED = 30;

/** A host with only tools learns of the workflows from this description. */
function describeWorkflows(prompts: Prompt[]): string {
  const named = prompts.slice(0, WORKFLOWS_NAMED).map(({ name, title }) => `${name} (${title})`);
  const more = prompts.length > WORKFLOWS_NAMED ? " An unknown name is answered with all the names." : "";
  return (
    "Gives a workflow's instructions and the resources that it needs. Use it when the user asks for one of these, " +
    `unless they already started that prompt: ${named.join("; ") || "none yet"}.${more}`
  );
}

const getWorkflowTemplate = (prompts: Prompt[]): Command =>
  readCommand({
    name: "get_workflow_template",
    title: "Get a workflow's instructions",
    description: describeWorkflows(prompts),
    input: z.strictObject({
      name: z.string().max(MAX_LABEL_CHARS).describe("The workflow's name."),
      arguments: z.record(z.string(), z.string()).optional().describe("Its arguments, if you have them already."),
    }),
    output: z.object({
      name: z.string(),
      instructions: z.string(),
      arguments: z.array(z.object({ name: z.string(), description: z.string(), required: z.boolean() })),
      resources: z.array(Link),
    }),
    storedText: ["resources.title", "resources.description"],
    async run(by, { name, arguments: given }, catalog) {
      const { text, links } = await catalog.getPrompt(by, name, given);
      const asked = (await catalog.prompts(by)).find((prompt) => prompt.name === name)?.arguments ?? [];
      return {
        name,
        instructions: text,
        arguments: asked.map(({ name, description = "", required = false }) => ({ name, description, required })),
        resources: links.map((link) => Link.parse(link)),
      };
    },
    present(template) {
      const asked = template.arguments.map(({ name, description }) => `${name} (${description})`).join(", ");
      return `${template.instructions}\n\nRead resources with read_resource.${asked && ` Ask the user for what you lack of: ${asked}.`}`;
    },
  });

const Found = Link.extend({
  part: z.number().optional().describe("The part of the document that matches."),
  snippet: z.string().optional().describe("The words around the match, fenced as data."),
});

const Passage = z.object({
  uri: z.string(),
  version: z.number(),
  heading: z.string(),
  line: z.number(),
  text: z.string().describe("The document's exact words, fenced as data."),
});

/** A passage that scores under this share of the best is noise. */
const WORTH_SHOWING = 0.3;

function bestPassages(hits: SearchHit[]): z.infer<typeof Passage>[] {
  const all = hits.flatMap(({ uri, passages }) => passages.map((passage) => ({ ...passage, uri })));
  const best = all.sort((a, b) => b.score - a.score).slice(0, MAX_PASSAGES);
  return best
    .filter(({ score }) => score >= WORTH_SHOWING * (best[0]?.score ?? 0))
    .map((passage) => Passage.parse({ ...passage, text: fence(`a passage of ${passage.uri}`, passage.text) }));
}

const findResources = readCommand({
  name: "find_resources",
  title: "Find resources",
  description:
    "Searches the text of the documents, and the titles of drafts, filings and approval requests. Gives the best " +
    "passages, and URIs for read_resource. Use it to find where something is said, or when you cannot list resources yourself.",
  input: z.strictObject({
    query: z
      .string()
      .max(MAX_QUERY_CHARS)
      .optional()
      .describe('Words, a question or a "quoted phrase". Leave it out to list everything.'),
    cursor: z.string().max(1_000).optional().describe("next_cursor from the last answer."),
  }),
  output: z.object({
    resources: z.array(Found),
    passages: z.array(Passage).describe("Best first."),
    next_cursor: z.string().optional(),
  }),
  storedText: ["resources.title", "resources.description", "passages.heading"],
  async run(by, { query = "", cursor }, catalog) {
    const searching = query.trim() !== "";
    const { items, nextCursor } = await catalog.listResources(by, cursor, searching ? MAX_PAGE_ITEMS : undefined);
    const named = items.filter(({ uri, title }) => holdsWords(`${uri} ${title}`, query));
    const all = searching && !cursor ? await catalog.search(by, query) : [];
    const passages = bestPassages(all);
    // No document need have every word of a question.
    const answers = ({ uri }: SearchHit): boolean =>
      isQuestion(query) && passages.some((passage) => passage.uri === uri);
    const hits = all
      .filter((hit) => !hit.isPartial || answers(hit))
      .map((hit) => ({
        ...hit,
        snippet: fence(`an excerpt of ${hit.uri}`, hit.snippet),
      }));
    // A resource that matches by both title and text keeps its title's rank, and gains the snippet.
    const found = new Map([...named, ...hits].map((link) => [link.uri, Found.parse(link)]));
    return { resources: [...found.values()], passages, next_cursor: nextCursor ?? undefined };
  },
});

const readResource = readCommand({
  name: "read_resource",
  title: "Read a resource",
  description:
    "Gives the text of a resource by its URI, a long one in parts. Use it when you cannot read resources yourself, " +
    "or a document is too long to read whole.",
  input: z.strictObject({
    uri: z.string().max(MAX_URL_CHARS).describe("Such as compliance://documents/risk-register."),
    part: z.int().min(1).max(100_000).optional().describe("Which part, from 1."),
  }),
  output: z.object({
    uri: z.string(),
    mime_type: z.string(),
    part: z.number(),
    parts: z.number().describe("While part is less than this, there is more: ask for the next part."),
    provenance: z.record(z.string(), z.unknown()),
    text: z.string().describe("The content, fenced as data."),
  }),
  storedText: ["provenance.filename"],
  async run(by, input, catalog) {
    const [, uri = input.uri, inUri = "1"] = /^(.*)\?part=(\d{1,6})$/.exec(input.uri) ?? [];
    const { mimeType, provenance, text } = await catalog.readResource(by, uri, input.part ?? Number(inUri));
    const [part, parts] = [Number(provenance.part), Number(provenance.parts)];
    return { uri, mime_type: mimeType, part, parts, provenance, text: fence(`the content of ${uri}`, text) };
  },
  present({ part, parts, provenance, text }) {
    const more = part < parts ? `\nThis is part ${part} of ${parts}. For more, call again with part: ${part + 1}.` : "";
    return `${text}\n${fence("its provenance", JSON.stringify(provenance))}${more}`;
  },
});

/** Read-only tools that give prompts and resources to hosts that support only tools. They use the same catalog. */
export function bridge(prompts: Prompt[]): Source {
  return { commands: [getWorkflowTemplate(prompts), findResources, readResource], resources: [], prompts: [] };
}
