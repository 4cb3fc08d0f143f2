import { declaredBy } from "#api";
import { approversUnder, DUAL_CONTROL_RULE, revalidateOpenRequests, ruleOf } from "#approvals";
import type { Command } from "#catalog";
import { type Principal, Refusal } from "#core";
import type { Tx } from "#db";
import {
  activateIdentityProvider,
  activeIdentityProvider,
  barredMembers,
  deactivateIdentityProvider,
  issueFirstPassword,
  readmit,
  requireActiveIdentityProvider,
  requireIdentityProvider,
  requirePassedTest,
  requireSafeWithoutPasswords,
  resetUrl,
  roleChanges,
  setPasswords,
  strandedBy,
} from "#identity";
import { controlCommand } from "#invoke";
import type { KitContext } from "#kits";
import { warnedOf } from "./warnings.ts";

async function requireBarred(tx: Tx, id: string): Promise<{ email: string }> {
  const member = (await barredMembers(tx)).find((barred) => barred.id === id);
  if (!member) throw new Refusal("not_found", "There is no such removed member, or they were readmitted already.");
  return member;
}

/** The members who could no longer sign in. Restoring them needs approvals, so enough reviewers must keep access. */
async function checkStranded(tx: Tx, by: Principal, issuer?: string): Promise<string[]> {
  const stranded = await strandedBy(tx, by, issuer);
  const rule = await ruleOf(tx, DUAL_CONTROL_RULE);
  const left = (await approversUnder(tx, rule)).filter(
    (id) => id !== by.memberId && !stranded.some((member) => member.id === id),
  );
  if (stranded.length > 0 && left.length < rule.quorum) {
    throw new Refusal(
      "conflict",
      "Too few reviewers could sign in afterwards to let the others back in. Turn dual control off for the move.",
    );
  }
  return stranded.map(({ email }) => email);
}

export function identityProviderCommands({ origin }: KitContext): Command[] {
  return [
    controlCommand({
      ...declaredBy("PUT /identity-provider"),
      title: "Activate an identity provider",
      description:
        "Lets people sign in through a saved and tested configuration, and takes their roles from its mapping. " +
        "Whoever controls that provider decides who holds each mapped role, and can sign in as any linked member.",
      async loosens(tx, by, { id }) {
        const provider = await requireIdentityProvider(tx, id);
        const { subject, email } = await requirePassedTest(tx, by, provider);
        const changes = await roleChanges(tx, by, provider);
        return {
          title: `Sign people in through ${new URL(provider.settings.issuer).host}`,
          facts: {
            ...provider.settings,
            requesterSignsInAs: { subject, email: email ?? null },
            rolesThatChangeNow: changes.map(({ email, from, to }) => ({ email, from, to })),
            otherRoles: "Everyone else gets the roles of their groups when they next sign in.",
            loseTheirWayIn: await checkStranded(tx, by, provider.settings.issuer),
            settingsNow: (await activeIdentityProvider(tx))?.settings ?? "No provider",
          },
          gainers: changes
            .filter(({ from, to }) => to.some((role) => role !== "auditor" && !from.includes(role)))
            .map((change) => change.id),
        };
      },
      async run(tx, by, { id }) {
        const provider = await requireIdentityProvider(tx, id);
        const warned = await warnedOf(tx, () => activateIdentityProvider(tx, by, provider));
        await revalidateOpenRequests(tx, by);
        return { id, ...warned };
      },
    }),
    controlCommand({
      ...declaredBy("DELETE /identity-provider"),
      title: "Stop using the identity provider",
      description:
        "Turns passwords on, and signs out the other members who use the provider. " +
        "Each of them needs a reset before they can use a password, even one that they had before. " +
        "If the admin who asked has no password, they get a link that sets one.",
      secrets: ["url"],
      async loosens(tx, by) {
        const { issuer } = (await requireActiveIdentityProvider(tx)).settings;
        return {
          title: "Stop using the identity provider",
          facts: { issuer, loseTheirWayIn: await checkStranded(tx, by) },
        };
      },
      async run(tx, by) {
        const warned = await warnedOf(tx, () => deactivateIdentityProvider(tx, by));
        const link = await issueFirstPassword(tx, by);
        return { ...(link && { url: resetUrl(origin, by.tenantSlug, link.secret) }), ...warned };
      },
    }),
    controlCommand({
      ...declaredBy("PUT /identity-provider/passwords"),
      title: "Turn passwords on or off",
      description:
        "With passwords off, everyone signs in through the identity provider, and there are no invitations or password resets. " +
        "Turning them off signs out the members who have not linked their account yet.",
      async loosens(tx, by, { enabled }) {
        const { settings, passwords } = await requireActiveIdentityProvider(tx);
        if (passwords === enabled) return undefined;
        if (!enabled) await requireSafeWithoutPasswords(tx, by);
        return { title: `Turn passwords ${enabled ? "on" : "off"}`, facts: { issuer: settings.issuer } };
      },
      async run(tx, by, { enabled }) {
        await setPasswords(tx, by, enabled);
        return { enabled };
      },
    }),
    controlCommand({
      ...declaredBy("POST /members/:id/readmit"),
      title: "Readmit a removed member",
      description: "Lets a removed person join again through the identity provider, with the roles of their groups.",
      async loosens(tx, _by, { id }) {
        const { email } = await requireBarred(tx, id);
        return { title: `Readmit ${email}`, facts: { email } };
      },
      async run(tx, by, { id }) {
        await requireBarred(tx, id);
        await readmit(tx, by, id);
        return { id };
      },
    }),
  ];
}
