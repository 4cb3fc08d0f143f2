import { resolve } from "node:path";
import { parse } from "yaml";
import { isInConnectorFile } from "#api";
import { MAX_SPEC_BYTES } from "#core";
import type { Api } from "../../api.ts";
import { Failure } from "../../failure.ts";
import type { Provider } from "../../providers.ts";
import { same } from "../compare.ts";
import type { Exporting, Path, Planning } from "../section.ts";
import { readText } from "../source.ts";

export type Spec = string | Record<string, unknown>;

const isJson = (text: string): boolean => text.trimStart().startsWith("{");

const storedText = async (api: Api, { name }: Provider): Promise<string> =>
  (await api.send("GET /providers/:name/spec", { params: { name } })).text();

function documentIn(spec: Spec): unknown {
  if (typeof spec !== "string") return spec;
  try {
    // The YAML parser reads JSON too, but takes many seconds over a large description.
    return isJson(spec) ? JSON.parse(spec) : parse(spec, { logLevel: "error" });
  } catch {
    return spec;
  }
}

export async function exportedSpec(provider: Provider, { api, inline, beside }: Exporting): Promise<object> {
  if (isInConnectorFile(provider.specUrl)) return {};
  if (provider.specUrl) return { spec: provider.specUrl };
  const text = await storedText(api, provider);
  if (inline) return { spec: text };
  return { specFile: beside(`${provider.name}.openapi.${isJson(text) ? "json" : "yaml"}`, text) };
}

export function readSpecFile(file: string, path: Path, { folder, fault }: Planning): Promise<string | undefined> {
  return readText(resolve(folder, file), MAX_SPEC_BYTES).catch((error) => {
    if (!(error instanceof Failure)) throw error;
    fault(path, error.message);
    return undefined;
  });
}

/** The stored description and the file's, if they differ. Layout and line ends make no difference. */
export async function specChange(api: Api, provider: Provider, spec: Spec): Promise<[unknown, unknown] | undefined> {
  const held = provider.specUrl ?? (provider.kind === "openapi" ? await storedText(api, provider) : "");
  if (held === spec) return undefined;
  const [before, after] = [documentIn(held), documentIn(spec)];
  return same(before, after) ? undefined : [before, after];
}
