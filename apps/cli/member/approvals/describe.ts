import { blockingFirst } from "#api";
import { inertLine } from "../terminal/inert.ts";
import { columns, moment, person, quoted, timeLeft } from "../terminal/layout.ts";
import { type Approval, type Draft, isOpen, type Review } from "./review.ts";

const quotedJson = (value: object): string => quoted(JSON.stringify(value, null, 2));

const withSchemasLast = ({ inputSchema, outputSchema, ...rest }: Record<string, unknown>): object => ({
  ...rest,
  inputSchema,
  outputSchema,
});

/** The caller's own words, which are never shown without this heading. */
export const callerReason = (reason: string | null): string[] =>
  reason ? ["The requester's reason, which is unverified: nobody has checked it", quoted(reason)] : [];

const section = (heading: string, lines: string[]): string =>
  [heading, ...(lines.length > 0 ? lines : ["  None."])].join("\n");

/** One line of the CLI's own, with a person's words quoted under it. */
const entry = (line: string, words: string | null): string =>
  `  ${inertLine(line)}${words ? `\n${quoted(words)}` : ""}`;

function draftSections({ id, content, findings }: Draft): string[] {
  return [
    section(`Draft ${inertLine(id)}`, [quoted(content.replace(/\n$/, ""))]),
    section(
      "Findings",
      blockingFirst(findings).map(({ severity, message }) => entry(`${severity}: ${message}`, null)),
    ),
  ];
}

export function summarise(approval: Approval): string {
  const { id, title, state, request, requester, client, createdAt, expiresAt, decisions, terms, reason } = approval;
  const { motion } = request;
  const { alreadyRan, requesterReason, lateAnswer, followedBy } = approval;
  const approvals = decisions.filter(({ decision }) => decision === "approve").length;
  const facts = columns([
    ["Request", id],
    ["Title", title],
    ["Command", request.command],
    ["Summary", approval.summary],
    ["State", `${state}, with ${approvals} of ${terms.quorum} approvals`],
    ...(lateAnswer ? [["Late answer", `After the resolution, the service answered: ${lateAnswer}`]] : []),
    ...(alreadyRan
      ? [["Already ran", `${moment(alreadyRan.at)}, as request ${alreadyRan.approvalId}. This is for another run.`]]
      : []),
    ["Asked by", `${person(requester)}, ${moment(createdAt)}`],
    [
      "From",
      motion
        ? `The motion ${motion.name}, version ${motion.version}: step ${motion.step} of run ${motion.run}`
        : `${JSON.stringify(client.name)}, as the host calls itself (client ${client.id})`,
    ],
    ...(isOpen(approval) ? [["Time left", `${timeLeft(expiresAt)}, until ${moment(expiresAt)}`]] : []),
    ...(followedBy ? [["Followed by", `${followedBy.id}, which is ${followedBy.state}`]] : []),
    ["Review link", approval.reviewUrl],
    ["Digest", approval.digest],
  ]);
  return [facts, ...callerReason(requesterReason), ...(reason ? ["Reason", quoted(reason)] : [])].join("\n");
}

/** Nothing is cut short. The main facts come last, so that they are what stays on the screen after a long draft. */
export function describe(review: Review): string {
  const { request, draft, decisions, earlierAttempts, result, findings, people } = review;
  return [
    section("Input", [quotedJson(request.input)]),
    section("Subject", [quotedJson(request.subject)]),
    ...(request.subject.provider ? [section("Definition", [quotedJson(withSchemasLast(review.definition))])] : []),
    ...(people.length > 0
      ? [
          section(
            "People named",
            people.map((one) => entry(`${one.id}: ${person(one)}${one.left ? ", who left" : ""}`, null)),
          ),
        ]
      : []),
    ...(request.command === "enable_motion"
      ? [section("Motion", [quoted(String(request.subject.source).replace(/\r\n?/g, "\n"))])]
      : []),
    ...(draft ? draftSections(draft) : []),
    section(
      "Earlier attempts",
      earlierAttempts.map(({ id, state, requester, createdAt, reason, summary }) =>
        entry(`${id}: ${state}. Asked by ${person(requester)}, ${moment(createdAt)}. ${summary}`, reason),
      ),
    ),
    section(
      "Decisions",
      decisions.map((made) => entry(`${made.decision}: ${person(made)}, ${moment(made.decidedAt)}`, made.comment)),
    ),
    ...(result ? [section("Result", [quotedJson(result)])] : []),
    ...(findings.length > 0
      ? [
          section(
            "Resolution",
            findings.map((found) => entry(`${found.outcome}: ${person(found)}, ${moment(found.at)}`, found.comment)),
          ),
        ]
      : []),
    summarise(review),
  ].join("\n\n");
}
