export { AccessLog } from "./access-log.ts";
export { append, appendRecord, chainLength, type Evidence, type WriteTx } from "./append.ts";
export { type Bus, openBus } from "./bus.ts";
export { type Entry, hashEntry, readEntries } from "./entry.ts";
export { Follower } from "./follow.ts";
export { Ledger } from "./ledger.ts";
export { listEntries } from "./list.ts";
export { type Verification, verifyLedger } from "./verify.ts";
