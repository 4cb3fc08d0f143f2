import { z } from "zod";
import { label, MAX_RELEASE_BODY_CHARS, prose } from "#core";
import { type KitServiceSpec, OutcomeLost } from "#invoke";
import { GitHub, HEADERS, PROVIDER, urlOf } from "./github.ts";
import { ref, repo } from "./names.ts";
import type { RateLimits } from "./rate-limits.ts";

const Input = z.strictObject({
  repo: repo.describe("As owner/name."),
  tag: ref.describe("The release's tag. GitHub creates it if it does not exist."),
  body: prose(MAX_RELEASE_BODY_CHARS).regex(/\S/, "must not be empty").describe("The notes, in Markdown."),
  name: label.optional().describe("The release's title. The tag if left out."),
  target: ref.optional().describe("The branch or commit for a new tag. The default branch if left out."),
  draft: z.boolean().default(false),
  prerelease: z.boolean().default(false),
});
type Input = z.infer<typeof Input>;

const Release = z.object({ id: z.int(), html_url: z.string(), tag_name: z.string(), draft: z.boolean() });

/** Builds the request both for the preview and for sending, so the reviewer is shown what is sent. */
function requestOf(base: string, { repo, tag, name = tag, body, target, draft, prerelease }: Input) {
  return {
    method: "POST",
    url: urlOf(base, `repos/${repo}/releases`).href,
    headers: { ...HEADERS, "content-type": "application/json" },
    body: JSON.stringify({ tag_name: tag, target_commitish: target, name, body, draft, prerelease }),
  };
}

export const publishReleaseNotes = (limits: RateLimits): KitServiceSpec<Input> => ({
  ...PROVIDER,
  name: "publish_release_notes",
  title: "Publish release notes on GitHub",
  description:
    "Creates a GitHub release, which notifies the repository's watchers. Use it only when the user has read the final " +
    "notes and asks you to publish them. The first call publishes nothing and gives a link where a person approves; " +
    "then make the same call again. Do not use it to draft or preview notes, or to edit a release.",
  effect: "consequential",
  input: Input,
  output: Release.partial(),
  preview: requestOf,
  async send(client, input, attempt) {
    const { url, ...init } = requestOf(client.url, input);
    const answer = await new GitHub(client, limits, attempt).send(new URL(url), init);
    const { status, body, message, retryAfter, bodyLost } = answer;
    if (status >= 400 && status < 500)
      return { output: { status, message, ...(retryAfter && { retryAfter }) }, failed: true };
    // RFC 9110 §15.3.2: the release exists, though its id and its link were lost.
    if (status === 201 && bodyLost) return { output: { tag_name: input.tag, draft: input.draft }, failed: false };
    const release = status === 201 && Release.safeParse(body).data;
    if (!release) throw new OutcomeLost(`GitHub answered ${status}, without saying whether it made the release.`);
    return { output: release, failed: false };
  },
});
