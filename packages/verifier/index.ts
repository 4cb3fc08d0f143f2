export { Flaw } from "./flaws.ts";
export * from "./inputs.ts";
export { type Passage, type Report, reportOf } from "./report.ts";
export { type Verdict, verifyFiles } from "./verify.ts";
export { type BundleFile, listZip } from "./zip.ts";
