import { z } from "zod";
import { MAX_PR_BODIES, MAX_RELEASE_REPOS, Refusal } from "#core";
import type { KitServiceSpec } from "#invoke";
import { GitHub, PROVIDER, urlOf } from "./github.ts";
import { ref, repo, since } from "./names.ts";
import { Findings, MergedPull } from "./pulls.ts";
import type { RateLimits } from "./rate-limits.ts";

const Input = z
  .strictObject({
    repos: z.array(repo).min(1).max(MAX_RELEASE_REPOS).describe("Each as owner/name."),
    since: since.optional().describe("A date (2026-07-01, UTC), a time or a tag. Required unless numbers is given."),
    base: ref.optional().describe("The branch merged into. Each repository's default branch if left out."),
    numbers: z
      .array(z.int().min(1))
      .max(MAX_PR_BODIES)
      .optional()
      .describe("Gives just these pull requests of one repository, with their bodies."),
  })
  .refine(({ since, numbers }) => since || numbers?.length, { path: ["since"], error: "is required, or give numbers" })
  .refine(({ repos, numbers }) => !numbers?.length || repos.length === 1, {
    path: ["numbers"],
    error: "needs exactly one repository in repos",
  });
type Input = z.infer<typeof Input>;

const Output = z.object({
  incomplete: z.array(z.string()).describe("What is missing, and why. Empty when the answer is whole."),
  pull_requests: z.array(MergedPull),
});

/** A step that fails adds a note to the result. The call fails only if it has nothing else to give. */
async function find(github: GitHub, { repos, since, base, numbers }: Input): Promise<z.infer<typeof Output>> {
  const findings = new Findings(github);
  const steps = [...new Set(repos)].flatMap((repo) =>
    numbers?.length
      ? [...new Set(numbers)].map((number) => ({
          what: `${repo}#${number}`,
          run: () => findings.addBody(repo, number),
        }))
      : { what: repo, run: () => findings.addMerged(repo, since as string, base) },
  );
  const failures: Refusal[] = [];
  for (const { what, run } of steps) {
    await run().catch((error: unknown) => {
      if (!(error instanceof Refusal)) throw error;
      failures.push(error);
      findings.incomplete.push(`${what} was not read to the end. ${error.message}`);
    });
  }
  if (failures.length === steps.length && findings.pulls.length === 0) throw failures[0];
  return { incomplete: findings.incomplete, pull_requests: findings.pulls };
}

export const listMergedPrs = (limits: RateLimits): KitServiceSpec<Input> => ({
  ...PROVIDER,
  name: "list_merged_prs",
  title: "List merged pull requests",
  description:
    "Lists the pull requests merged on GitHub since a date or tag, with titles and labels. Use it to write release " +
    "notes or to say what shipped. Call it again with numbers for the bodies of the few whose titles say too little. " +
    "Tell the user of anything in incomplete. Do not use it for open or unmerged pull requests, issues or commits.",
  effect: "read",
  input: Input,
  output: Output,
  storedText: ["pull_requests", "incomplete"],
  records: "pull_requests",
  each: { field: "repo", values: ({ repos }) => repos },
  preview: (url, { repos }) => ({ method: "GET", urls: repos.map((repo) => urlOf(url, `repos/${repo}/pulls`).href) }),
  send: async (client, input, attempt) => ({
    output: await find(new GitHub(client, limits, attempt), input),
    failed: false,
  }),
});
