// A verdict in words, for the terminal and for the page. Any string here may hold a user's text.
import { recordName } from "#api";
import type { Decision } from "./decisions.ts";
import type { Proven, ProvenFiling } from "./proven.ts";
import type { ProvenRequest } from "./request.ts";
import type { Resolution } from "./resolutions.ts";
import type { Verdict } from "./verify.ts";

export interface Passage {
  heading: string;
  lines: string[];
  /** Someone's own text, with its line breaks. */
  quote?: string | null;
}

export interface Report {
  verdict: string;
  failures: string[];
  facts: Fact[];
  passages: Passage[];
}

type Fact = [name: string, value: string];

const moment = (time: string | number): string => `${new Date(time).toISOString().slice(0, 16).replace("T", " ")} UTC`;

/** For "by that time", which a time that is cut short would make false. */
const secondAfter = (time: string): string =>
  `${new Date(Date.parse(time) + 999).toISOString().slice(0, 19).replace("T", " ")} UTC`;

const SIGN_IN_WAYS = new Map([
  ["pwd", "a password"],
  ["oidc", "an identity provider"],
]);

const person = ({ name, email }: { name: string; email: string | null }): string =>
  email ? `${name} <${email}>` : name;

function filingFacts({ receipt, quotations }: ProvenFiling): Fact[] {
  return [
    [
      receipt.kind ? recordName(receipt.kind) : "Pack",
      `${receipt.period}, revision ${receipt.revision}, of ${receipt.organisation}`,
    ],
    ["Filed", `${moment(receipt.filedAt)}, as ${receipt.filing}`],
    ["SHA-256", receipt.digest],
    ["Documents", `${receipt.documents.length} originals`],
    [
      "Quotations",
      quotations > 0 ? `${quotations}, all present. Whether they support the claims is not checked` : "none",
    ],
  ];
}

const OUTCOMES = { done: "It ran", failed: "It failed", unknown: "Whether it ran is not known" };
const FINDINGS = { done: "it took effect", failed: "it did not take effect" };

function outcomeOf({ receipt, resolutions: [resolution], lateAnswer }: ProvenRequest): string {
  if (!resolution) return OUTCOMES[receipt.outcome];
  const late = lateAnswer ? `. The service answered later that it ${lateAnswer === "done" ? "ran" : "failed"}` : "";
  return `Its answer was lost, and people found that ${FINDINGS[resolution.outcome]}${late}`;
}

function requestFacts(proven: ProvenRequest): Fact[] {
  const { receipt, wasApproved, wasRestored } = proven;
  const restored = `The database was restored from a backup in which it was ${wasApproved ? "approved" : "not yet approved"}`;
  return [
    ["Request", `${receipt.title}, of ${receipt.organisation}`],
    ["Id", receipt.request.id],
    ["Asked by", person(receipt.requester)],
    ["Command", receipt.command],
    ["Outcome", `${outcomeOf(proven)}. Recorded on ${moment(receipt.at)}`],
    ...(wasRestored ? [["Restored", restored] as Fact] : []),
    ["Result's digest", receipt.result ?? "none: no answer is known"],
  ];
}

function proofFacts({ receipt, proof, checkpoint, kept, timestamp }: Proven): Fact[] {
  const older = kept.filter(({ seq }) => seq < receipt.entry.seq).length;
  const before = older > 0 ? `. ${older} older than the receipt, which cannot vouch for it` : "";
  const stamped = timestamp?.checked
    ? `The receipt's entry existed by ${secondAfter(timestamp.at)}, says ${timestamp.authority}`
    : "present, and not checked";
  return [
    ["Rule", `${receipt.rule.quorum} to approve${receipt.rule.requirePasskey ? ", by passkey" : ""}`],
    ["Dual control", receipt.dualControl ? "on" : "off"],
    [
      "Ledger",
      `${checkpoint.seq} entries, up to ${moment(checkpoint.at)}${proof === "inclusion" ? ". Only its own are here" : ""}`,
    ],
    ["Kept checkpoints", kept.length > 0 ? `${kept.length}, all in the ledger${before}` : "none given"],
    ["Timestamp", timestamp ? stamped : "none: the times are the server's word"],
  ];
}

function decisionPassage(decision: Decision, requester: string | undefined): Passage {
  const { memberId, decidedAt, signIn, passkey, meaning, comment } = decision;
  const signature = passkey ? `, and signed with their passkey at ${passkey.origin}` : "";
  return {
    heading: `Approved by ${person(decision)} on ${moment(decidedAt)}`,
    lines: [
      ...(memberId === requester ? ["They asked for it themselves, and the rule let them confirm it"] : []),
      `Signed in with ${signIn.methods.map((way) => SIGN_IN_WAYS.get(way) ?? way).join(", ")}${signature}`,
      meaning,
    ],
    quote: comment,
  };
}

function resolutionPassage(resolution: Resolution, requester: string): Passage {
  const { memberId, at, outcome, passkey, comment } = resolution;
  return {
    heading: `Resolved by ${person(resolution)} on ${moment(at)}`,
    lines: [
      ...(memberId === requester ? ["They asked for it themselves, and the rule let them resolve it"] : []),
      `Found that ${FINDINGS[outcome]}${passkey ? `, and signed with their passkey at ${passkey.origin}` : ""}`,
    ],
    quote: comment,
  };
}

function requestPassages({ request, decisions, resolutions }: ProvenRequest): Passage[] {
  const shown = (heading: string, value: object = {}): Passage[] =>
    Object.keys(value).length > 0 ? [{ heading, lines: [], quote: JSON.stringify(value, null, 2) }] : [];
  return [
    ...shown("Its input", request.input),
    ...shown("What it acted on", request.subject),
    ...shown("The motion that asked", request.motion),
    ...decisions.map((decision) => decisionPassage(decision, request.requester)),
    ...resolutions.map((resolution) => resolutionPassage(resolution, request.requester)),
  ];
}

/** `name` stands for the bundle in a failure that is about no one file. */
export function reportOf(verdict: Verdict, name: string): Report {
  if (!verdict.ok) {
    const failures = verdict.failures.map(({ file, reason }) => `${file ?? name}: ${reason}`);
    return { verdict: "The bundle does not hold.", failures, facts: [], passages: [] };
  }
  const [facts, passages] =
    verdict.kind === "filing"
      ? [filingFacts(verdict), verdict.decisions.map((decision) => decisionPassage(decision, undefined))]
      : [requestFacts(verdict), requestPassages(verdict)];
  const lines = verdict.unchecked.map(({ what, instead }) => `${what} ${instead}`);
  return {
    verdict: "The bundle holds.",
    failures: [],
    facts: [...facts, ...proofFacts(verdict)],
    passages: lines.length > 0 ? [...passages, { heading: "Not checked", lines }] : passages,
  };
}
