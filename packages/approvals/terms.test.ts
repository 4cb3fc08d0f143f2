import { describe, expect, it } from "vitest";
import { Rule } from "#api";
import { sql } from "#db";
import { addMember, useBareTenants } from "../../test/support/services/bare-tenant.ts";
import { resolutionTermsOf, termsOf } from "./terms.ts";

const inTenant = useBareTenants();
const atSecond = (seconds: number) => new Date(Date.UTC(2030, 0, 1, 0, 0, seconds));
const only = (...people) => ({ approvers: { people, groups: [] } });
const reviewer = (tx) => addMember(tx, ["reviewer"]);

/** A request that was opened under the rule `was`, whose command now has the rule `is`. */
async function request(tx, { was = {}, is = {}, eligible = [], requesterId = undefined }) {
  await tx.run(sql`insert into tenant.approval_rules (name, rule) values ('pay', ${Rule.parse(is)})`);
  const rule = Rule.parse(was);
  requesterId ??= await addMember(tx, ["author"]);
  return {
    rule,
    ruleName: "pay",
    eligible,
    requesterId,
    createdAt: atSecond(0),
    expiresAt: atSecond(rule.expiresInSeconds),
  };
}

describe("an open request's terms", () => {
  const strict = { quorum: 3, requirePasskey: true, runOnApproval: false, expiresInSeconds: 60 };
  const lax = { quorum: 1, requirePasskey: false, runOnApproval: true, expiresInSeconds: 600 };
  const strictTerms = { approvers: [], quorum: 3, requirePasskey: true, runOnApproval: false, expiresAt: atSecond(60) };
  const laxTerms = { approvers: [], quorum: 1, requirePasskey: false, runOnApproval: true, expiresAt: atSecond(600) };

  it.each([
    ["stay strict when its rule is weakened", strict, lax, strictTerms],
    ["become strict when its rule does", lax, strict, strictTerms],
    ["are its rule's while that is unchanged", lax, lax, laxTerms],
  ])("%s", (_, was, is, terms) =>
    inTenant(async (tx) => expect(await termsOf(tx, await request(tx, { was, is }))).toEqual(terms)),
  );

  it("admit only those who were eligible at first, and whom both rules still admit", () =>
    inTenant(async (tx) => {
      const [kept, dropped, added] = [await reviewer(tx), await reviewer(tx), await reviewer(tx)];
      const [late, demoted] = [await reviewer(tx), await addMember(tx, ["author"])];
      const approval = await request(tx, {
        was: only(kept, dropped, late, demoted),
        is: only(kept, added, late, demoted),
        eligible: [kept, dropped, added, demoted],
      });
      expect((await termsOf(tx, approval)).approvers).toEqual([kept]);
    }));

  it.each([true, false])("admit the requester only while the rule does: %s", (requesterMayApprove) =>
    inTenant(async (tx) => {
      const requesterId = await reviewer(tx);
      const rules = { was: { requesterMayApprove: true }, is: { requesterMayApprove } };
      const approval = await request(tx, { ...rules, eligible: [requesterId], requesterId });
      expect((await termsOf(tx, approval)).approvers).toEqual(requesterMayApprove ? [requesterId] : []);
    }),
  );
});

describe("a lost outcome is resolved", () => {
  it("by the request's own approvers, while enough remain", () =>
    inTenant(async (tx) => {
      const first = await reviewer(tx);
      await reviewer(tx);
      const terms = await resolutionTermsOf(tx, await request(tx, { eligible: [first] }));
      expect(terms).toEqual({ approvers: [first], quorum: 1, requirePasskey: false });
    }));

  it("under today's rule when too few remain, never by the requester, and still with a passkey", () =>
    inTenant(async (tx) => {
      const gone = await addMember(tx, ["reviewer"], { removedAt: new Date() });
      const [newcomer, requesterId] = [await reviewer(tx), await reviewer(tx)];
      const approval = await request(tx, { was: { quorum: 2, requirePasskey: true }, eligible: [gone], requesterId });
      expect(await resolutionTermsOf(tx, approval)).toEqual({ approvers: [newcomer], quorum: 1, requirePasskey: true });
    }));
});
