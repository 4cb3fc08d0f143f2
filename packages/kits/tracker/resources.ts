import type { ResourceFamily, ResourceLink } from "#catalog";
import { MAX_LEFT_OUT_ISSUES, MAX_SPRINT_ISSUES } from "#core";
import type { KitContext } from "../context.ts";
import { findIssue, type Issue, type IssueState, issueUri, listIssues } from "./issues.ts";
import { readSprint, type Selection } from "./sprint.ts";

const MARKDOWN = "text/markdown";

export const LEFT_OUT_URI = "tracker://left-out";

const day = (time: Date): string => time.toISOString().slice(0, 10);

/** A link cannot be fenced, so it holds nothing that a member wrote. */
export function issueLink({ number, openedAt, closedAt }: IssueState): ResourceLink {
  const description = closedAt ? `Closed on ${day(closedAt)}.` : `Open since ${day(openedAt)}.`;
  return { uri: issueUri(number), name: `issue-${number}`, title: `Issue ${number}`, description, mimeType: MARKDOWN };
}

function describeIssue({ number, title, body, openedAt, openedBy, closedAt, closedBy }: Issue): string {
  const facts = [`- State: ${closedAt ? "closed" : "open"}`, `- Opened on ${day(openedAt)} by ${openedBy}`];
  if (closedAt) facts.push(`- Closed on ${day(closedAt)} by ${closedBy}`);
  return [`# Issue ${number}: ${title}`, facts.join("\n"), body].filter(Boolean).join("\n\n");
}

function issues({ ledger }: KitContext): ResourceFamily {
  const find = (tenantId: string, key: string): Promise<Issue | undefined> =>
    ledger.read(tenantId, (tx) => findIssue(tx, key));
  return {
    uriTemplate: issueUri("{number}"),
    name: "tracker-issue",
    title: "Issue",
    description: "One issue of the team's tracker, by its number. Subscribe to hear when it is closed.",
    unlisted: true,
    listChangedBy: [],
    async list(by, page) {
      const { items, nextCursor } = await ledger.read(by.tenantId, (tx) => listIssues(tx, page));
      return { items: items.map(issueLink), nextCursor };
    },
    async read(by, key) {
      const issue = await find(by.tenantId, key);
      if (!issue) return undefined;
      const { number, openedAt, closedAt } = issue;
      const provenance = { number, state: closedAt ? "closed" : "open", openedAt, closedAt };
      return { mimeType: MARKDOWN, text: describeIssue(issue), provenance };
    },
    mayWatch: async (by, key) => (await find(by.tenantId, key)) !== undefined,
  };
}

function describeRest(kind: string, { issues, total }: Selection): string {
  const numbers = issues.slice(MAX_SPRINT_ISSUES).map(({ number }) => number);
  const more = total > issues.length ? `, and ${total - issues.length} more` : "";
  const which = numbers.length > 0 ? `: ${numbers.join(", ")}${more}` : "";
  return `Left out ${Math.max(0, total - MAX_SPRINT_ISSUES)} of ${total} ${kind} issues${which}.`;
}

function leftOut({ ledger }: KitContext): ResourceFamily {
  return {
    uriTemplate: LEFT_OUT_URI,
    name: "tracker-left-out",
    title: "Issues left out of the sprint review",
    description: "The numbers of the issues that sprint_review has no room to link.",
    unlisted: true,
    listChangedBy: [],
    list: async () => ({ items: [], nextCursor: null }),
    async read(by) {
      const limit = MAX_SPRINT_ISSUES + MAX_LEFT_OUT_ISSUES;
      const { open, closed } = await ledger.read(by.tenantId, (tx) => readSprint(tx, limit));
      const lines = [describeRest("open", open), describeRest("recently closed", closed)];
      return {
        mimeType: MARKDOWN,
        text: [...lines, `Each is at ${issueUri("{number}")}.`].join("\n\n"),
        provenance: {},
      };
    },
    // No ledger entry has it as its subject, so a subscriber would hear nothing.
    mayWatch: async () => false,
  };
}

export function trackerResources(context: KitContext): ResourceFamily[] {
  return [issues(context), leftOut(context)];
}
