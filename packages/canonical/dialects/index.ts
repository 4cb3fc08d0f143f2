import type { Mapping } from "#api";
import type { Dialect } from "./dialect.ts";
import { rest } from "./rest.ts";
import { salesforce } from "./salesforce.ts";
import { servicenow } from "./servicenow.ts";

export const dialectOf = ({ preset }: Mapping): Dialect => (preset ? { salesforce, servicenow }[preset] : rest);
