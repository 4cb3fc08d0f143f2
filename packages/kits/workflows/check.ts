import type { Workflow } from "#api";
import { type Catalog, countTokens, GENERIC_TOOLS, UpstreamError } from "#catalog";
import { oneLine, type Principal, Refusal } from "#core";

export interface Checked {
  /** Of the text and its list of resources, by the o200k tokenizer. */
  tokens: number;
  problems: string[];
}

const PROHIBITION = /\b(do not|don['’]t|never|must not) (call|use|run)( the( tool)?)? \W{0,3}$/;
const OUR_SCHEMES =
  /^(compliance|approvals|library|motions|style|tracker|notes|(?!git\+|svn\+|mongodb\+)[a-z0-9.-]+\+[a-z0-9+.-]+):/;
const NEXT_IN_LIST = /^\W{0,3},? ((n?or|and) )?\W{0,3}$/;
const CONDITION = /\b(until|unless|before|without|except|if|when|yet|first|twice|again)\b/;

/** The tools that a text tells the model to call. "Never call it" is fine, but "never call it until…" counts. */
export function namedAsSteps(text: string, tools: string[]): string[] {
  const wanted = new Set(tools.map((tool) => tool.toLowerCase()));
  const plain = text
    .normalize("NFKC")
    .replace(/[\p{Cf}\\]/gu, "")
    .toLowerCase();
  const named = new Set<string>();
  for (const sentence of plain.split(/(?<=[.!?;])\s+|\n\s*\n|\n(?=\s*(?:[-*]|\d+[.)])\s)/).map(oneLine)) {
    const isConditional = CONDITION.test(sentence);
    let forbiddenUpTo: number | undefined;
    for (const { 0: word, index } of sentence.matchAll(/[a-z0-9](?:[\w.-]*[a-z0-9])?/g)) {
      const isListed = forbiddenUpTo !== undefined && NEXT_IN_LIST.test(sentence.slice(forbiddenUpTo, index));
      const isForbidden =
        !isConditional && (isListed || PROHIBITION.test(sentence.slice(Math.max(0, index - 40), index)));
      // A host may know the tool under its server's name, as in countersign__file_compliance_pack.
      const tool = [word, ...word.split(/__|\./)].find((part) => wanted.has(part));
      if (tool && isForbidden) forbiddenUpTo = index + word.length;
      else if (tool) named.add(tool);
    }
  }
  return [...named];
}

async function isMissing(catalog: Catalog, by: Principal, uri: string, isLink: boolean): Promise<boolean> {
  try {
    await catalog.readResource(by, uri);
    return isLink && !(await catalog.linkTo(by, uri));
  } catch (error) {
    if (error instanceof UpstreamError || (error instanceof Refusal && error.code === "not_found")) return true;
    throw error;
  }
}

/** Checks a workflow as it is saved. The gate holds regardless; this keeps prompts from urging gated calls. */
export async function checkWorkflow(
  catalog: Catalog,
  by: Principal,
  { title, description, text, resources, arguments: asked }: Workflow,
): Promise<Checked> {
  const gated = (await catalog.allCommands(by))
    .filter(({ effect }) => effect === "consequential")
    .map(({ name }) => name);
  const everything = [
    title,
    description,
    text,
    ...asked.flatMap(({ label, choices = [] }) => [label, ...choices]),
  ].join("\n\n");
  const problems = namedAsSteps(everything, [...gated, GENERIC_TOOLS.consequential]).map(
    (tool) =>
      `It names ${tool}, which has a consequence. End the workflow before that step, and leave it to the person.`,
  );
  const inText = (text.match(/\b[a-z][a-z0-9+.-]{0,60}:\/\/[^\s<>"'`)\]]+/g) ?? [])
    .map((uri) => uri.replace(/[.,;:!?*]+$/, ""))
    .filter((uri) => OUR_SCHEMES.test(uri) && !/[{}]|\/$/.test(uri));
  for (const uri of new Set([...resources, ...inText.slice(0, 50)])) {
    if (await isMissing(catalog, by, uri, resources.includes(uri)))
      problems.push(`It links ${oneLine(uri).slice(0, 200)}, which does not exist or has no content yet.`);
  }
  return { tokens: await countTokens(by.tenantId, [text, ...resources].join("\n")), problems };
}
