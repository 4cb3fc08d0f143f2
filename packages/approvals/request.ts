import type { ApprovalRequest, MotionPlace } from "#api";
import { digestOf, type Permission, type Principal } from "#core";
import type { Approval } from "./approval.ts";

/** One member's call of one command with one validated input. */
export interface Call {
  by: Principal;
  command: string;
  permission: Permission;
  definition: Record<string, unknown>;
  input: Record<string, unknown>;
  motion?: MotionPlace | undefined;
  /** Why the caller wants it. It is no part of what is approved or sent. */
  reason?: string | undefined;
}

/** What a call would act on, as things stand. */
export interface Subject {
  /** One line for the reviewer, written by code. */
  title: string;
  /** What the call acts on. These facts are part of the digest. */
  facts: Record<string, unknown>;
  /** Facts that are recorded when the request opens. A later change to them does not void it. */
  atOpening?: Record<string, unknown>;
  /** URIs whose change voids the request. */
  watches: string[];
  /** Members who may not approve, whatever the rule says. */
  barred: string[];
  /** For a request that is checked offline: its ledger entry lists who may decide, and not just the list's digest. */
  listsEligible?: true;
}

export function requestOf({ by, command, definition, input, motion }: Call, subject: Subject): ApprovalRequest {
  const parties = { tenant: by.tenantId, requester: by.memberId };
  return {
    ...parties,
    command,
    definition: digestOf(definition),
    input,
    subject: { ...subject.facts, ...subject.atOpening },
    ...(motion && { motion }),
  };
}

/** Includes the motion step, so the same input from another step or from a person counts as a different call. */
export const inputDigestOf = ({ input, motion }: Call): string => digestOf(motion ? [input, motion] : input);

/**
 * The parts of a definition that an upgrade may reword without voiding requests. A real change still voids them: a
 * provider's changes the part `hash`, and a built-in command's raises `revision`.
 */
export const WORDING_PARTS: readonly string[] = ["description", "inputSchema", "outputSchema"];

const behaviourOf = (definition: Record<string, unknown>): string =>
  digestOf(Object.fromEntries(Object.entries(definition).filter(([part]) => !WORDING_PARTS.includes(part))));

/** What differs between a stored request and the call as it would run now, if anything does. */
export function changeSince(
  { definition, digest, request }: Approval,
  call: Call,
  subject: Subject,
): string | undefined {
  if (behaviourOf(definition) !== behaviourOf(call.definition)) return "The command's definition";
  const atOpening = Object.fromEntries(Object.keys(subject.atOpening ?? {}).map((key) => [key, request.subject[key]]));
  return digestOf(requestOf({ ...call, definition }, { ...subject, atOpening })) === digest
    ? undefined
    : "What it acts on";
}
