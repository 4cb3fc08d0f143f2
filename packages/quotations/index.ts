export { findQuotations, nearestPassages, type Span } from "./find.ts";
export { liveText } from "./words.ts";
