export {
  activateProvider,
  deactivateProvider,
  requireActiveProvider,
  requirePassedTest,
  requireSafeWithoutPasswords,
  roleChanges,
  setPasswords,
  strandedBy,
} from "./activation.ts";
export { barredMembers, readmit } from "./admission.ts";
export { finishTest, recentTest, saveCandidate, startTest, TestReport } from "./candidates.ts";
export { checkIdentity } from "./checks.ts";
export { PROVIDER_CHECK_JOB } from "./identities.ts";
export type { PresetName } from "./presets.ts";
export { type ProviderOffer, type ProviderOutcome, ProviderSignIn } from "./provider-sign-in.ts";
export { activeProvider, latestProvider, requireProvider } from "./providers.ts";
export { PROVIDER_CALLBACK_PATH, RelyingParty } from "./relying-party.ts";
export { NewProvider, ProviderSettings } from "./settings.ts";
