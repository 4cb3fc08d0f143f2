export { unquote } from "./authorship-mark.ts";
export { bytesOf, type CacheOptions, TenantCache } from "./cache.ts";
export { canonicalJson, digestOf } from "./digest.ts";
export { inexactNumbers, keepsValue, markInexact, parseMarkingInexact } from "./exact-json.ts";
export { fence, oneLine, unfenced } from "./fence.ts";
export { CallerGone, InFlight, type Lifetime, whenClosed } from "./in-flight.ts";
export {
  checkDepth,
  checkJson,
  type FieldFault,
  idsIn,
  isId,
  isLoopback,
  isRecord,
  type Json,
  label,
  listOf,
  objectOf,
  parseInput,
  prose,
} from "./input.ts";
export { httpInputDigest, toolCallDigest, toolInputDigest } from "./input-digest.ts";
export * from "./limits.ts";
export { onePage, type Page, type PageRequest, pageOf, pageThrough, readCursor, writeCursor } from "./paging.ts";
export { type Part, PartedText, splitBlocks } from "./parts.ts";
export { coverageOf, covers, isPattern, nameFittingBoth } from "./patterns.ts";
export {
  type Actor,
  can,
  DECIDE_SCOPE,
  type Head,
  isSetUpAccount,
  memberUri,
  OPERATOR,
  type Permission,
  type Position,
  type Principal,
  ROLES,
  type Role,
  requirePermission,
  rolesWith,
  SYSTEM,
  TENANT_URI,
} from "./principal.ts";
export { REFUSAL_STATUS, Refusal, type RefusalCode } from "./refusal.ts";
export { isServiceAddress, memberLabel, serviceAddress } from "./service-address.ts";
export { sha256, sha256OfChunks } from "./sha256.ts";
export { SharedWork } from "./shared-work.ts";
export { type Release, Shares, type SharesOptions } from "./shares.ts";
export { mapStrings, toStorable } from "./strings.ts";
export { type ShareUse, Tally } from "./tally.ts";
export { activeSpan, REPORTS } from "./telemetry.ts";
export { TenantLimits } from "./tenant-limits.ts";
export { VERSION } from "./version.ts";
export { holdsWords } from "./words.ts";
