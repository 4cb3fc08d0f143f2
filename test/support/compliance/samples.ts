import { readdirSync, readFileSync } from "node:fs";
import { parse } from "node:path";
import { fillSample } from "../../../apps/cli/demo/fill.ts";

const FOLDER = new URL("../../../samples/", import.meta.url);
const TYPES = { ".md": "text/markdown", ".csv": "text/csv", ".json": "application/json", ".txt": "text/plain" };

/** The project's nine sample documents, for one organisation. */
export function samples(organisation: string) {
  return readdirSync(FOLDER).map((filename) => {
    const { name: slug, ext } = parse(filename);
    return {
      slug,
      filename,
      type: TYPES[ext],
      text: fillSample(readFileSync(new URL(filename, FOLDER), "utf8"), organisation),
    };
  });
}
