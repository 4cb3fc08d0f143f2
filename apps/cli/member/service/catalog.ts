import type { Api } from "../api.ts";
import type { Json, Schema } from "./schema.ts";

export interface Described {
  name: string;
  title: string;
  description: string;
  effect: "read" | "write" | "consequential";
  inputSchema: Schema;
  outputSchema?: Schema | null;
  provider: string | null;
  examples: Json[];
}

export const lookUp = (api: Api, name: string): Promise<Described> =>
  api.call("GET /commands/:name", { params: { name } });
