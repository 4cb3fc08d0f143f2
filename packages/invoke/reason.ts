// A caller's reason travels as an argument, because that is the only part of a call that every host lets a model write.
import { z } from "zod";
import { REASON_ARGUMENT } from "#api";
import type { Command, ObjectSchema } from "#catalog";
import { isRecord, MAX_COMMENT_CHARS, parseInput, prose } from "#core";

const Reason = z.object({ [REASON_ARGUMENT]: prose(MAX_COMMENT_CHARS).trim().nullish() });

const SHOWN = { type: "string", description: "Optional: why this call is wanted, for the person who approves it." };

/** A command that has an argument of this name keeps it, as one of a gateway behind this one does. */
const declaresIt = ({ properties }: ObjectSchema): boolean => Object.hasOwn(properties ?? {}, REASON_ARGUMENT);

/** Parts a call's reason from the command's own input. */
export function takeReason(schema: ObjectSchema, raw: unknown): { own: unknown; reason?: string | undefined } {
  if (!isRecord(raw) || !Object.hasOwn(raw, REASON_ARGUMENT) || declaresIt(schema)) return { own: raw };
  const { [REASON_ARGUMENT]: _reason, ...own } = raw;
  return { own, reason: parseInput(Reason, raw)[REASON_ARGUMENT] || undefined };
}

function mayNeedApproval(command: Command): boolean {
  const policy = command.policy?.();
  return command.effect === "consequential" || Boolean(policy?.evaluator.mayGate(policy.target));
}

/** The schema that a model is shown, with the reason if the command's calls can need an approval. */
export function withReasonArgument(command: Command, schema: ObjectSchema): ObjectSchema {
  if (declaresIt(schema) || !mayNeedApproval(command)) return schema;
  return { ...schema, properties: { ...schema.properties, [REASON_ARGUMENT]: SHOWN } };
}
