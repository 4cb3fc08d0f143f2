import type { Json } from "#core";
import type { RenderedPrompt } from "./prompts.ts";
import type { ResourceContent, ResourceLink } from "./source.ts";

const textOf = ({ text, mimeType, resource }: Json): string =>
  resource ? textOf(resource as Json) : typeof text === "string" ? text : `[Not text: ${mimeType ?? "bytes"}]`;

/** Turns an upstream's resource into text, for a host that supports only tools. */
export function flattenContents(result: Json): ResourceContent {
  const contents = result.contents as Json[];
  const mimeType = String(contents[0]?.mimeType ?? "text/plain");
  return { mimeType, text: contents.map(textOf).join("\n\n"), provenance: { source: "upstream" } };
}

/** Turns an upstream's prompt into text, for a host that supports only tools. */
export function flattenMessages(result: Json): RenderedPrompt {
  const blocks = (result.messages as Json[]).map(({ content }) => content as Json);
  const links = blocks.filter(({ type }) => type === "resource_link") as unknown as ResourceLink[];
  return {
    text: blocks.map((block) => (block.type === "resource_link" ? block.uri : textOf(block))).join("\n\n"),
    links: links.map((link) => ({ ...link, title: link.title ?? link.name })),
  };
}
