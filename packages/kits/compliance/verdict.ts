import { z } from "zod";

export const Finding = z.object({
  code: z.string(),
  severity: z.enum(["blocking", "warning", "note"]).describe("A blocking finding stops the draft from being filed."),
  document: z.string().optional(),
  message: z.string(),
});
export type Finding = z.infer<typeof Finding>;

/** How one document fared in one check. It "passed" only if the check ran on all of it. */
export type Verdict = "passed" | "partly checked" | "not checked" | Omit<Finding, "document">[];
