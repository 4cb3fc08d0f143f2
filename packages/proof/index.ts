export * from "./formats.ts";
export { isConsistent, isIncluded, leafHash, nodeHash, type TreeHead } from "./merkle.ts";
