import { viewMe, viewMembers, viewSignInMethods } from "#admin";
import { type ReadRoute, SETTING_NAMES, type SettingName } from "#api";
import { enrolmentOptions, listPasskeys, passkeyChangeOptions } from "#approvals";
import { isId, onePage } from "#core";
import { findMember, listClients, listGrants, listInvitations, readSetting } from "#identity";
import { findChannel, listChannels, mailStatusOf } from "#notifications";
import type { Services } from "../../services.ts";
import { found, type ReadRequest, type Reads, type ReadsUnder } from "./request.ts";

type SettingReads = Pick<Reads, `GET /${SettingName}`>;

const settingReads = Object.fromEntries(
  SETTING_NAMES.map((name) => [
    `GET /${name}`,
    ({ read }: ReadRequest<ReadRoute>) => read((tx) => readSetting(tx, name)),
  ]),
) as SettingReads;

/** Who is in the tenant, how they sign in, and what its admins have set. */
export const memberReads = ({
  audiences,
  relyingParty,
  config,
}: Services): SettingReads &
  ReadsUnder<"me" | "invitations" | "grants" | "clients" | "identity-provider" | "notifications"> => ({
  ...settingReads,
  "GET /me": ({ by, read }) => read((tx) => viewMe(tx, by, audiences)),
  "GET /me/passkey-options": ({ by, read }) => read((tx) => enrolmentOptions(tx, by, audiences.passkeyOrigin)),
  "GET /me/passkeys": async ({ by, read }) => onePage(await read((tx) => listPasskeys(tx, by.memberId))),
  "GET /me/passkeys/change-options": ({ by, query, read }) =>
    read((tx) => passkeyChangeOptions(tx, by, audiences.passkeyOrigin, query)),
  "GET /members": ({ query, read }) => read((tx) => viewMembers(tx, query)),
  "GET /members/:id/roles": async ({ params: { id }, read }) =>
    found(isId(id) ? await read((tx) => findMember(tx, id)) : undefined, "member"),
  "GET /invitations": async ({ read }) => onePage(await read(listInvitations)),
  "GET /grants": ({ by, query, read }) => read((tx) => listGrants(tx, by, query)),
  "GET /clients": async ({ read }) => onePage(await read(listClients)),
  "GET /identity-provider": ({ by, read }) => read((tx) => viewSignInMethods(tx, by, relyingParty.callbackUrl)),
  "GET /notifications/channels/:id/scope": async ({ params, read }) =>
    found(await read((tx) => findChannel(tx, params.id)), "channel"),
  "GET /notifications/channels/:id": async ({ params, read }) =>
    found(
      (await read(listChannels)).find(({ id }) => id === params.id),
      "channel",
    ),
  "GET /notifications": ({ read }) =>
    read(async (tx) => {
      const email = Boolean(config.SMTP_URL);
      return { email, mail: await mailStatusOf(tx, email), channels: await listChannels(tx) };
    }),
});
