// A request's digest covers all of it, so a bundle cannot leave a part out: it has the whole request, or is refused.
import { isRecord, type Json, listOf, objectOf, oneLine, Refusal } from "#core";
import type { Approval } from "../approval.ts";
import { type Field, itemOf, propertyOf, wholeInput } from "../summary/field.ts";
import { hasSecretShape, withheldAs } from "../summary/withheld.ts";
import type { RequestParts } from "./parts.ts";

function* fieldsIn(field: Field): Generator<Field> {
  yield field;
  const { value } = field;
  if (Array.isArray(value)) for (const at of value.keys()) yield* fieldsIn(itemOf(field, at));
  else if (isRecord(value)) for (const key of Object.keys(value)) yield* fieldsIn(propertyOf(field, key));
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

/** The call itself, and those of the requester's session at the server, which reviewers were shown with it. */
function callsIn({ command, definition, request: { input, subject } }: Approval): { command: string; input: Field }[] {
  const { writes, otherRequests } = objectOf(subject.session);
  const others = [...listOf(writes), ...listOf(otherRequests)].map(objectOf);
  return [
    { command, input: wholeInput(objectOf(definition.inputSchema), input) },
    ...others.map((other) => ({ command: String(other.command), input: wholeInput({}, other.input) })),
  ];
}

/** The fields of a command's input that policy hides from the member who asks for a bundle, if that can be told. */
type HiddenFields = (command: string) => Promise<string[] | undefined>;

/**
 * Refuses a request that holds a secret, or a field that is hidden from whoever asks. A built-in command's input names
 * a secret only by the id under which it is sealed, so the names of fields count for a service's command alone.
 */
export async function requireDisclosable(parts: RequestParts, hiddenIn: HiddenFields): Promise<void> {
  const { approval, decisions, findings } = parts;
  for (const { command, input } of approval.provider ? callsIn(approval) : []) {
    const hidden = (await hiddenIn(command)) ?? parts.hidden;
    for (const field of fieldsIn(input)) {
      const withheld = withheldAs(field, command, hidden);
      if (withheld === "(secret)" && isFilled(field)) throw secretRefusal(field);
      if (withheld !== "(hidden)") continue;
      throw new Refusal(
        "policy_denied",
        `The policy of ${approval.provider} hides part of this request's input from you, and a bundle holds all of it. Ask an auditor or an admin from whom it hides nothing.`,
      );
    }
  }
  const { title, request, definition } = approval;
  const { input, subject } = request;
  const comments = [...decisions, ...findings].map(({ facts }) => facts.comment);
  const texts: Json = { input, subject, title, destination: definition.destination, comments };
  for (const field of fieldsIn(wholeInput({}, texts))) {
    if (typeof field.value === "string" && hasSecretShape(field.value)) throw secretRefusal(field);
  }
}
