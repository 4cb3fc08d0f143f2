import { z } from "zod";
import { MAX_CITATIONS, MAX_QUOTE_CHARS } from "#core";

const ID = "[\\p{L}\\p{N}_][\\p{L}\\p{N}_.:-]{0,63}";

/** `[^id]`, as a text marks a citation. */
export const CITATION_MARK = new RegExp(`\\[\\^(${ID})\\]`, "gu");

export const citedIn = (text: string): string[] => [
  ...new Set([...text.matchAll(CITATION_MARK)].map(([, id = ""]) => id)),
];

export const PRESENCE_ONLY =
  "Code checks that each quotation is present in the pinned version. It does not check that a quotation supports the claim.";

export const Citation = z.strictObject({
  id: z
    .string()
    .max(64)
    .refine((id) => new RegExp(`^${ID}$`, "u").test(id), "use letters, digits and _.:- without the [^ ] around them")
    .describe("The text marks it as [^id]."),
  uri: z.string().max(500).describe("Such as compliance://documents/risk-register."),
  quote: z.string().min(1).max(MAX_QUOTE_CHARS).describe("One unbroken passage or table row, word for word."),
});
export type Citation = z.infer<typeof Citation>;

export const Citations = z
  .array(Citation)
  .max(MAX_CITATIONS)
  .superRefine((citations, context) => {
    const seen = new Set<string>();
    for (const [index, { id }] of citations.entries()) {
      if (seen.has(id)) context.addIssue({ code: "custom", path: [index, "id"], message: `${id} is used twice` });
      seen.add(id);
    }
  })
  .describe("Quotations that the claims rest on. One that is not in its document blocks filing.");

export const CitationView = z.object({
  ...Citation.shape,
  source: z
    .object({ slug: z.string(), title: z.string(), version: z.number(), textSha256: z.string(), textType: z.string() })
    .nullable()
    .describe("The text that was searched. Null if the URI names no document."),
  found: z.boolean(),
  passage: z
    .object({ line: z.number(), before: z.string(), text: z.string(), after: z.string() })
    .nullable()
    .describe("Where the quotation stands or, if it was not found, the nearest passage."),
});
export type CitationView = z.infer<typeof CitationView>;

export const ClaimView = z.object({
  text: z.string().describe("A paragraph, a list's item or a table's row, without its marks."),
  citations: z.array(z.string()),
});
export type ClaimView = z.infer<typeof ClaimView>;
