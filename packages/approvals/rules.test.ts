import { randomUUID } from "node:crypto";
import { describe, expect, it } from "vitest";
import { Rule } from "#api";
import { sql } from "#db";
import { addMember, useBareTenants } from "../../test/support/services/bare-tenant.ts";
import { approversOf, approversUnder, ruleProblem, weakenings } from "./approvers.ts";
import { ruleOf } from "./rules.ts";

const inTenant = useBareTenants();
const naming = (people, groups = []) => ({ approvers: { people, groups } });
const RELEASE = "publish_release_notes";
const turnOnReleases = (tx) => tx.run(sql`insert into tenant.kits (name, enabled) values ('release-notes', true)`);

describe("a rule's approvers", () => {
  it("are all reviewers when it names nobody, but no service account, former member or admin", () =>
    inTenant(async (tx) => {
      const reviewer = await addMember(tx, ["author", "reviewer"]);
      await addMember(tx, ["reviewer"], { kind: "service" });
      await addMember(tx, ["reviewer"], { removedAt: new Date() });
      await addMember(tx, ["admin"]);
      expect(await approversUnder(tx, Rule.parse({}))).toEqual([reviewer]);
    }));

  it("are the reviewers that it names or that are in its groups, each once", () =>
    inTenant(async (tx) => {
      const [named, grouped] = [await addMember(tx, ["reviewer"]), await addMember(tx, ["reviewer"])];
      const author = await addMember(tx, ["author"]);
      await addMember(tx, ["reviewer"]);
      await tx.run(sql`insert into tenant.groups (name, members) values ('board', ${[named, grouped, author]})`);
      const rule = Rule.parse(naming([named, author], ["board"]));
      expect(await approversUnder(tx, rule)).toEqual([named, grouped].sort());
      expect(await approversUnder(tx, Rule.parse(naming([], ["missing"])))).toEqual([]);
    }));

  it("must be as many as its quorum", () =>
    inTenant(async (tx) => {
      await addMember(tx, ["reviewer"]);
      expect(await ruleProblem(tx, Rule.parse({ quorum: 1 }))).toBeUndefined();
      expect(await ruleProblem(tx, Rule.parse({ quorum: 2 }))).toContain("needs 2 approval(s), and 1 reviewer(s)");
    }));

  it("include the requester under selfConfirm, but no service account, and never for a filing or a held change", () =>
    inTenant(async (tx) => {
      const author = await addMember(tx, ["author"]);
      const rule = Rule.parse({ selfConfirm: true });
      expect(await approversOf(tx, "pay", rule, author)).toEqual([author]);
      expect(await approversOf(tx, "pay", rule, await addMember(tx, ["author"], { kind: "service" }))).toEqual([]);
      for (const name of ["file_compliance_pack", "dual_control"])
        expect(await approversOf(tx, name, rule, author)).toEqual([]);
      expect(await ruleProblem(tx, rule)).toBeUndefined();
    }));

  it("include an author only for a release, under a rule that lets them and names nobody", () =>
    inTenant(async (tx) => {
      const author = await addMember(tx, ["author"]);
      const service = await addMember(tx, ["author"], { kind: "service" });
      const lets = Rule.parse({ requesterMayApprove: true });
      await turnOnReleases(tx);
      expect(await approversOf(tx, RELEASE, lets, author)).toEqual([author]);
      expect(await approversOf(tx, RELEASE, lets, service)).toEqual([]);
      expect(await approversOf(tx, "pay", lets, author)).toEqual([]);
      expect(await approversOf(tx, RELEASE, Rule.parse({}), author)).toEqual([]);
      expect(await approversOf(tx, RELEASE, { ...lets, ...naming([author]) }, author)).toEqual([]);
    }));
});

it("lets a release's author approve by default only while the kit is on and dual control is off", () =>
  inTenant(async (tx) => {
    const lets = async () => (await ruleOf(tx, RELEASE)).requesterMayApprove;
    expect(await lets()).toBe(false);
    await turnOnReleases(tx);
    expect(await lets()).toBe(true);
    await tx.run(sql`insert into tenant.dual_control (since) values (now())`);
    expect(await lets()).toBe(false);
  }));

describe("a change of rule", () => {
  const [one, other] = [randomUUID(), randomUUID()];

  it.each([
    ["more people may approve", naming([one]), naming([one, other])],
    ["more people may approve", naming([one]), naming([one], ["board"])],
    ["more people may approve", naming([one]), {}],
    ["fewer approvals are needed", { quorum: 2 }, { quorum: 1 }],
    ["requests last longer", { expiresInSeconds: 60 }, { expiresInSeconds: 61 }],
    ["the requester may approve", {}, { requesterMayApprove: true }],
    ["requesters may confirm their own calls", {}, { selfConfirm: true }],
    ["no passkey is needed", { requirePasskey: true }, {}],
    ["it runs as soon as it is approved", {}, { runOnApproval: true }],
  ])("weakens it when %s, and the way back does not (%#)", (way, from, to) => {
    const [strict, lax] = [Rule.parse(from), Rule.parse(to)];
    expect(weakenings(strict, lax)).toEqual([way]);
    expect([weakenings(lax, strict), weakenings(strict, strict), weakenings(lax, lax)]).toEqual([[], [], []]);
  });

  it("weakens it when one person replaces another, even if it is stricter elsewhere", () => {
    const next = Rule.parse({ ...naming([other]), requirePasskey: true });
    expect(weakenings(Rule.parse(naming([one])), next)).toEqual(["more people may approve"]);
  });
});
