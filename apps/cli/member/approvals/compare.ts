import { type ComparedField, excerptOf, type LikeRequests, likeRequests, othersAgreeing } from "#api";
import { inertLine } from "../terminal/inert.ts";
import { moment, person } from "../terminal/layout.ts";
import { callerReason } from "./describe.ts";
import type { Review } from "./review.ts";

function fieldLines(fields: ComparedField[], at: number): string[] {
  return fields.flatMap((field) => {
    const excerpt = excerptOf(field, at);
    const others = othersAgreeing(field, at);
    if (!excerpt && !others) return [];
    const notes = [excerpt?.cut, others && `unlike ${others} others`].filter(Boolean).map((note) => ` (${note})`);
    return [inertLine(`    ${field.name} ${excerpt ? `= ${excerpt.text}` : "is not given"}${notes.join("")}`)];
  });
}

function groupLines({ requests, same, differing }: LikeRequests<Review>): string[] {
  const isAlone = requests.length === 1;
  const shared = [
    "  The same in all",
    ...(same.length > 0 ? fieldLines(same, 0) : ["    No argument."]),
    "  What differs",
  ];
  return [
    inertLine(`${requests[0]?.request.command}: ${requests.length} ${isAlone ? "request" : "requests"}`),
    ...(isAlone ? [] : shared),
    ...requests.flatMap(({ id, summary, requester, alreadyRan, terms, requesterReason }, at) => [
      inertLine(`  ${id}  ${summary}`),
      ...fieldLines(isAlone ? same : differing, at),
      `    Asked by ${person(requester)}`,
      ...(alreadyRan ? [`    The same call already ran, ${moment(alreadyRan.at)}`] : []),
      ...(terms.requirePasskey ? ["    Approving needs a passkey, in the console"] : []),
      ...callerReason(requesterReason).map((text) => text.replace(/^/gm, "    ")),
    ]),
  ];
}

/** Like requests side by side: once what they share, and then what each has of its own. */
export const compare = (reviews: Review[]): string =>
  likeRequests(reviews)
    .map((group) => groupLines(group).join("\n"))
    .join("\n\n");
