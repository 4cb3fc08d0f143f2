import { ProtocolErrorCode } from "@modelcontextprotocol/client";
import { UpstreamError } from "#catalog";
import { MAX_UPSTREAM_PAGES } from "#core";
import { NotSent } from "#invoke";
import type { UpstreamSession } from "./session.ts";

const LISTS = {
  tools: "tools/list",
  prompts: "prompts/list",
  resources: "resources/list",
  resourceTemplates: "resources/templates/list",
} as const;

export class NoList extends NotSent {}

/** Every item of a list. An empty page does not end it, and a cursor that was seen before does. */
export async function* itemsOf(
  session: UpstreamSession,
  list: keyof typeof LISTS,
  signal: AbortSignal,
): AsyncGenerator {
  const seen = new Set<string>();
  for (let cursor: string | undefined; ; ) {
    const page = await session.request(LISTS[list], { cursor }, { signal }).catch((failure: unknown) => {
      // Many servers declare resources and have no method for their templates.
      const code = failure instanceof UpstreamError && "error" in failure.answer && failure.answer.error.code;
      if (code === ProtocolErrorCode.MethodNotFound && cursor === undefined) return undefined;
      throw failure;
    });
    if (!page) return;
    // Servers written in Go send an empty list as null. Without its tools, though, an answer is not to be trusted.
    const items = list === "tools" ? page[list] : (page[list] ?? []);
    if (!Array.isArray(items)) throw new NoList(`The server's answer to ${LISTS[list]} holds no list.`);
    yield* items;
    if (typeof page.nextCursor !== "string" || seen.has(page.nextCursor)) return;
    cursor = page.nextCursor;
    if (seen.add(cursor).size >= MAX_UPSTREAM_PAGES)
      throw new NotSent(`The server's ${LISTS[list]} did not end within ${MAX_UPSTREAM_PAGES} pages.`, "too_large");
  }
}
