// A request's digest covers all of it, so a bundle cannot leave a part out: it has the whole request, or is refused.
import { isRecord, type Json, listOf, objectOf, oneLine, Refusal } from "#core";
import { inTurns } from "#threads";
import type { Approval } from "../approval.ts";
import { type Field, itemOf, propertyOf, wholeInput } from "../summary/field.ts";
import { hasSecretShape, withheldAs } from "../summary/withheld.ts";
import type { RequestParts } from "./parts.ts";

/** An input can have a million fields, so this yields between them. */
function* checking(field: Field, check: (field: Field) => void): Generator<void, void> {
  yield check(field);
  const { value } = field;
  if (Array.isArray(value)) for (const at of value.keys()) yield* checking(itemOf(field, at), check);
  else if (isRecord(value)) for (const key of Object.keys(value)) yield* checking(propertyOf(field, key), check);
}

const isFilled = ({ value }: Field): boolean =>
  typeof value === "number" || (typeof value === "string" && value !== "");

const placeOf = ({ path }: Field): string => oneLine(path.join(".").slice(0, 200)) || "its input";

function secretRefusal(field: Field): Refusal {
  return new Refusal(
    "conflict",
    `This request has no bundle, because ${placeOf(field)} looks like a secret, and a bundle holds the whole request. Its signed receipt holds only digests.`,
  );
}

/** A session keeps a long input as the start of its JSON. This gives the fields that have a value there, as one object. */
function fieldsOfCut(start: string): Json {
  return Object.fromEntries([...start.matchAll(/"([^"\\]+)":("[^"]|\d|\{")/g)].map(([, name]) => [name, "…"]));
}

/** The call itself, and those of the requester's session at the server, which reviewers were shown with it. */
function callsIn({ command, definition, request }: Approval): { command: string; input: unknown; schema?: Json }[] {
  const { writes, otherRequests } = objectOf(request.subject.session);
  const others = [...listOf(writes), ...listOf(otherRequests)].map(objectOf);
  return [
    { command, input: request.input, schema: objectOf(definition.inputSchema) },
    ...others.flatMap(({ command: name, input }) =>
      (typeof input === "string" ? [input, fieldsOfCut(input)] : [input]).map((one) => ({
        command: String(name),
        input: one,
      })),
    ),
  ];
}

/** What today's catalog says of a command, if it still has it. */
interface Commands {
  /** The fields of its input that policy hides from the member who asks for a bundle. */
  hiddenIn(command: string): Promise<string[] | undefined>;
  schemaOf(command: string): Promise<Json | undefined>;
}

/**
 * Refuses a request that holds a secret, or a field that is hidden from whoever asks. A built-in command's input names
 * a secret only by the id under which it is sealed, so the names of fields count for a service's command alone.
 */
export async function requireDisclosable(parts: RequestParts, { hiddenIn, schemaOf }: Commands): Promise<void> {
  const { approval, receipt, decisions, findings } = parts;
  const checkEach = (schema: Json, value: unknown, check: (field: Field) => void): Promise<void> =>
    inTurns(receipt.tenant, checking(wholeInput(schema, value), check));
  for (const { command, input, schema } of approval.provider ? callsIn(approval) : []) {
    const hidden = (await hiddenIn(command)) ?? parts.hidden;
    await checkEach(schema ?? (await schemaOf(command)) ?? {}, input, (field) => {
      const withheld = withheldAs(field, command, hidden);
      if (withheld === "(secret)" && isFilled(field)) throw secretRefusal(field);
      if (withheld !== "(hidden)") return;
      throw new Refusal(
        "policy_denied",
        `The policy of ${approval.provider} hides part of this request's input from you, and a bundle holds all of it. Ask an auditor or an admin from whom it hides nothing.`,
      );
    });
  }
  const { title, request, definition } = approval;
  const { input, subject } = request;
  const comments = [...decisions, ...findings].map(({ facts }) => facts.comment);
  // Some services take their key as the user name, which is not sealed.
  const { destination, credential } = definition;
  await checkEach({}, { input, subject, title, destination, credential, comments }, (field) => {
    if (typeof field.value === "string" && hasSecretShape(field.value)) throw secretRefusal(field);
  });
}
