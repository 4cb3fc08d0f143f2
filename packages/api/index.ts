export * from "./commands.ts";
export { digestOf, hex } from "./digest.ts";
export { draftIdOf, mismatchesOf } from "./mismatches.ts";
