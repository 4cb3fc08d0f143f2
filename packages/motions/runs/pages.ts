import { isRecord, type Json, MAX_STEP_BYTES, MAX_STEP_PAGES, Refusal } from "#core";
import { type Outcome, outputOf } from "#invoke";

function merge(all: unknown, page: unknown): unknown {
  if (Array.isArray(all) && Array.isArray(page)) return all.concat(page);
  if (!isRecord(all) || !isRecord(page)) return page;
  return {
    ...all,
    ...Object.fromEntries(
      Object.entries(page).map(([key, value]) => [key, merge(Object.hasOwn(all, key) ? all[key] : undefined, value)]),
    ),
  };
}

/** The mark of a `maxRows` rule, on a service's output or an MCP server's result. */
function cutOf({ truncated, _meta }: Json): Json | undefined {
  return [truncated, isRecord(_meta) && _meta["countersign/truncated"]].find(isRecord);
}

/** Why an output is only a part of a list, if it is. */
export function shortfallOf(output: Json): string | undefined {
  const { incomplete, next } = output;
  const cut = cutOf(output);
  if (cut) return `A list was cut to ${cut.rows} rows by the rule "${cut.rule}".`;
  if (Array.isArray(incomplete) && incomplete.length > 0) return incomplete.join(" ");
  if (incomplete === true) return "The service has more, and no input asks for it.";
  return isRecord(next) ? "Only one page was read. With `all: true`, the step reads them all." : undefined;
}

/** Reads every page as one output. An incomplete list is an error, because the motion would act on part of the data. */
export async function readAll(read: (input: Json) => Promise<Outcome>, first: Json): Promise<Json> {
  let all: unknown;
  let bytes = 0;
  let input: Json | undefined = first;
  for (let pages = 0; input; pages++) {
    const { next, ...page } = outputOf(await read(input));
    bytes += JSON.stringify(page).length;
    if (cutOf(page) || page.incomplete)
      throw new Refusal(
        "policy_denied",
        "The list was cut short, by policy or by the service, so it cannot be read whole.",
      );
    if (pages >= MAX_STEP_PAGES || bytes > MAX_STEP_BYTES) {
      throw new Refusal("too_large", `A step may read ${MAX_STEP_PAGES} pages, and ${MAX_STEP_BYTES / 2 ** 20} MiB.`);
    }
    all = merge(all, page);
    input = isRecord(next) ? next : undefined;
  }
  return all as Json;
}
