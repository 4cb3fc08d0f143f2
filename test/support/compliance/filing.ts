import { expect } from "vitest";
import { lastEndedPeriod } from "#kits";
import { refusalOf } from "../members/hosts.ts";

// Long ago, so that every period has ended however many a process uses.
let quarters = 1900 * 4;

/** A period that no other test in this process has used. */
export function nextPeriod() {
  quarters += 1;
  return `${Math.floor(quarters / 4)}-Q${(quarters % 4) + 1}`;
}

export async function assemble(host, args = {}) {
  const input = { period: nextPeriod(), ...args };
  const result = await host.callTool({ name: "assemble_compliance_pack", arguments: input });
  expect(refusalOf(result)).toBeUndefined();
  return { period: input.period, ...result.structuredContent };
}

export const file = (host, draft) =>
  host.callTool({ name: "file_compliance_pack", arguments: { draft_id: draft.draft_id } });

/** Asks to file, and gives the id of the request that this opens. */
export async function ask(host, draft) {
  const refusal = refusalOf(await file(host, draft));
  expect(refusal).toMatchObject({ code: "approval_required" });
  return refusal.approvalId;
}

/** A draft whose filing the reviewer has approved. */
export async function approved(host, reviewer, args = {}) {
  const draft = await assemble(host, args);
  const approvalId = await ask(host, draft);
  expect((await reviewer.decide(approvalId, "approve")).body).toMatchObject({ state: "approved" });
  return { ...draft, approvalId };
}

export async function filingsOf(person, period: string) {
  return (await person.get("/filings?limit=200")).items.filter((filing) => filing.period === period);
}

/** The quarter that a new tenant's documents speak for. */
export const lastPeriod = () => lastEndedPeriod(new Date());

/** Without the warnings that `nextPeriod`, which is long past, and an upload with no date bring. */
export const onContent = (findings) =>
  findings.filter(({ code }) => code !== "outside_period" && code !== "date_assumed");
