export { addApprover } from "./add-approver.ts";
export { buildCatalog } from "./catalog.ts";
export { describeRules } from "./rules.ts";
export { foreseeWarning } from "./warnings.ts";
