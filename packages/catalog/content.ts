import { PartedText } from "#core";
import type { ResourceContent, StoredContent, TextLoader } from "./source.ts";

export interface Reading {
  /** Which part, from 1. Without it, the whole text is read. */
  part?: number | undefined;
  /** Gives what stands for a whole stored text, for a caller that sends it without making one string of it. */
  embed?(load: TextLoader): Promise<string>;
}

const whole = async (load: TextLoader): Promise<string> => (await load()).whole();

/** A resource with the text that was asked for. */
export async function withText(
  content: ResourceContent | StoredContent,
  { part, embed = whole }: Reading,
): Promise<ResourceContent> {
  if (part === undefined && "text" in content) return content;
  const { load, ...about } =
    "load" in content ? content : { ...content, load: async () => PartedText.of(content.text) };
  if (part === undefined) return { ...about, text: await embed(load) };
  const { header, text, ...place } = await (await load()).part(part, about.mimeType);
  const repeated = header ? { repeated: header.length } : {};
  return { ...about, text: header + text, provenance: { ...about.provenance, ...place, ...repeated } };
}
