export { type Audience, Audiences, TENANT_SLUG } from "./audiences.ts";
export { tenantOfClient } from "./client-id.ts";
export { allowedClients, grantsBarredBy } from "./client-policy.ts";
export { deleteClient, listClients, registerClient } from "./clients.ts";
export {
  authenticateScim,
  createScimToken,
  directoryRequester,
  listScimTokens,
  revokeScimToken,
  scimTokenMakers,
} from "./directory.ts";
export { eraseArtefacts } from "./erase-artefacts.ts";
export {
  activateIdentityProvider,
  deactivateIdentityProvider,
  requireActiveIdentityProvider,
  requirePassedTest,
  requireSafeWithoutPasswords,
  roleChanges,
  setPasswords,
  strandedBy,
} from "./federation/activation.ts";
export { BARRED, barredMembers, readmit } from "./federation/admission.ts";
export { finishTest, recentTest, saveCandidate, startTest } from "./federation/candidates.ts";
export { checkIdentity } from "./federation/checks.ts";
export { IDENTITY_CHECK_JOB } from "./federation/identities.ts";
export {
  activeIdentityProvider,
  latestIdentityProvider,
  requireIdentityProvider,
  type SavedIdentityProvider,
} from "./federation/identity-providers.ts";
export { LINKS, signInWayOf } from "./federation/methods.ts";
export { subjectFor } from "./federation/provisioned.ts";
export { FEDERATION_CALLBACK_PATH, RelyingParty } from "./federation/relying-party.ts";
export { type FederatedOutcome, FederatedSignIn, type SignInOptions } from "./federation/sign-in.ts";
export { listGrants, revokeGrant } from "./grants.ts";
export {
  acceptInvitation,
  findInvitation,
  type Invitation,
  invite,
  listInvitations,
  withdrawAllInvitations,
  withdrawInvitation,
} from "./invitations.ts";
export { KeptAnswer, keptAnswersEnd, sweepKeptAnswers } from "./kept-answers.ts";
export { type Keyring, openKeyring, receiptKeysOf } from "./keyring.ts";
export { invitationUrl, resetUrl } from "./links.ts";
export {
  activeMembers,
  addPerson,
  endMembership,
  findMember,
  groupsOf,
  listMembers,
  type Member,
  membersWithGroups,
  removeMember,
  requireMember,
  setRoles,
} from "./members.ts";
export type { AuthorizationServer, Responder } from "./oauth/authorization-server.ts";
export { CONSOLE_CLIENT_ID } from "./oauth/clients.ts";
export type { SignInFlow, SignInStep } from "./oauth/interactions.ts";
export { API_SCOPE, MCP_SCOPE } from "./oauth/scopes.ts";
export { SignInEnded } from "./oauth/sign-in-ended.ts";
export { type PageAnswer, PageAnswers } from "./page-answers.ts";
export { knownPeople } from "./people.ts";
export { countNotUnder, DIRECTORY_PLACE, ofTenant, reencrypt, type SealedPlace, tenantPlaces } from "./reencrypt.ts";
export {
  cancelAdminResets,
  completeReset,
  findReset,
  issueFirstPassword,
  RESET_MAIL_JOB,
  requestResetMail,
  requireResettable,
  resetSignIn,
  writeResetMail,
} from "./resets.ts";
export { SEALED_PREFIX } from "./sealing.ts";
export { readSetting, saveSetting } from "./settings.ts";
export type { StorageKey } from "./storage-keys.ts";
export { StoredKeys } from "./stored-keys.ts";
export { admitJob, isSuspended, refuseIfSuspended, resumeTenant, suspendTenant } from "./suspension.ts";
export { sweepDirectory } from "./sweep.ts";
export { setTenantLimits } from "./tenant-limits.ts";
export {
  allTenantIds,
  createTenant,
  findTenant,
  namedTenant,
  requireTenant,
  type Tenant,
  tenantById,
} from "./tenants.ts";
export { countAttempt } from "./throttle.ts";
export { Tokens } from "./tokens.ts";
export { haveSameRights, type MemberWrite, writeAs } from "./write-as.ts";

/** Loaded only by a process that serves sign-ins: oidc-provider is large, and warns on Node 20 as it loads. */
export const loadAuthorizationServer = (): Promise<typeof import("./oauth/authorization-server.ts")> =>
  import("./oauth/authorization-server.ts");
