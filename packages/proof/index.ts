export * from "./assertion.ts";
export * from "./bundle-format.ts";
export { checkLink, GENESIS, hashEntry } from "./chain.ts";
export { CHECKPOINT, type Checkpoint, contradiction } from "./checkpoint.ts";
export { type Comparison, compareCheckpoints, leadsOn } from "./consistency.ts";
export * from "./formats.ts";
export { isConsistent, isIncluded, leafHash, nodeHash, type TreeHead } from "./merkle.ts";
export { openStatement, type Statement } from "./signature.ts";
export { checkTimestamp, type StampedTime, type TimestampCheck, timestampQuery } from "./timestamp.ts";
