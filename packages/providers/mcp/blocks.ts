import { isSpecType } from "@modelcontextprotocol/client";
import { isRecord, type Json } from "#core";

const textBlock = (text: string): Json => ({ type: "text", text });

/** One malformed block makes a host refuse the whole result, as if its call had not run. So it is given as text. */
export function validBlock(block: unknown): unknown {
  if (typeof block === "string") return textBlock(block);
  if (isRecord(block)) {
    if (block.type === "text" && typeof block.text === "string" && Object.keys(block).length === 2) return block;
    if (isSpecType.ContentBlock(block)) return block;
    const { annotations: _hints, icons: _icons, ...bare } = block as Json;
    if (isSpecType.ContentBlock(bare)) return bare;
    if (bare.type === "text") return textBlock(JSON.stringify(bare.text) ?? "");
  }
  // With these words it is not JSON, so a rule about fields withholds all of it.
  return textBlock(`The server sent content that is not MCP: ${JSON.stringify(block)}`);
}
