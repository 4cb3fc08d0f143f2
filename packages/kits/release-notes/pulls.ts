import { z } from "zod";
import { fence, MAX_MERGED_PRS, MAX_PR_BODY_CHARS, MAX_PR_PAGES, oneLine, Refusal } from "#core";
import type { GitHub } from "./github.ts";
import { isMoment } from "./names.ts";

const moment = z.iso.datetime({ offset: true });

const Pull = z.object({
  number: z.int(),
  title: z.string(),
  body: z.string().nullable(),
  html_url: z.string(),
  labels: z.array(z.object({ name: z.string() })),
  user: z.object({ login: z.string() }).nullable(),
  updated_at: moment,
  merged_at: moment.nullable(),
  merge_commit_sha: z.string().nullish(),
});
type Pull = z.infer<typeof Pull>;

const Repository = z.object({ default_branch: z.string() });
const Commit = z.object({ sha: z.string(), commit: z.object({ committer: z.object({ date: moment }) }) });

/** Its fields have GitHub's names, so that a rule which hides one of GitHub's hides ours too. */
export const MergedPull = z
  .object({
    repo: z.string(),
    number: z.int(),
    title: z.string(),
    labels: z.array(z.string()),
    user: z.string(),
    merged_at: z.string(),
    html_url: z.string(),
    body: z.string(),
  })
  .partial();
type MergedPull = z.infer<typeof MergedPull>;

const missing = (what: string): Refusal =>
  new Refusal("invalid_input", `GitHub has no ${what}, or the credential may not read it.`);

/** What one call has found so far. It stays good if a later request fails. */
export class Findings {
  readonly incomplete: string[] = [];
  /** A pull request that is updated between two pages moves the rest down, so one can come twice. */
  readonly #pulls = new Map<string, MergedPull>();

  constructor(private readonly github: GitHub) {}

  get pulls(): MergedPull[] {
    return [...this.#pulls.values()];
  }

  /** GitHub cannot sort by merge time. A merge is an update, so this reads by update time back to the start. */
  async addMerged(repo: string, since: string, branch: string | undefined): Promise<void> {
    const base = branch ?? (await this.#defaultBranch(repo));
    const start = await this.#startOf(repo, since);
    const query = { state: "closed", base, sort: "updated", direction: "desc", per_page: "100" };
    let url: URL | undefined = this.github.url(`repos/${repo}/pulls`, query);
    for (let pages = 0; url; pages++) {
      if (pages === MAX_PR_PAGES) return this.#cut(repo, `${MAX_PR_PAGES} pages were read`);
      const page: { data: Pull[]; next: URL | undefined } | undefined = await this.github.get(url, z.array(Pull));
      if (!page) throw missing(`repository ${repo}`);
      for (const pull of page.data) {
        if (Date.parse(pull.updated_at) < start.at) return;
        if (!pull.merged_at || Date.parse(pull.merged_at) < start.at) continue;
        // Skip the tag's own pull request, whose merge time can be a moment after the tag's commit.
        if (start.sha && pull.merge_commit_sha === start.sha) continue;
        if (this.#pulls.size === MAX_MERGED_PRS) return this.#cut(repo, `a call gives ${MAX_MERGED_PRS} pull requests`);
        this.#add(repo, pull);
      }
      url = page.next;
    }
  }

  async addBody(repo: string, number: number): Promise<void> {
    const pull = (await this.github.get(this.github.url(`repos/${repo}/pulls/${number}`), Pull))?.data;
    const name = `${repo}#${number}`;
    if (!pull?.merged_at) {
      this.incomplete.push(pull ? `${name} was not merged, and is left out.` : missing(`pull request ${name}`).message);
      return;
    }
    const body = pull.body ?? "";
    if (body.length > MAX_PR_BODY_CHARS)
      this.incomplete.push(`The body of ${name} was cut to ${MAX_PR_BODY_CHARS} characters.`);
    this.#add(repo, pull, { body: fence(`the body of ${name}`, body.slice(0, MAX_PR_BODY_CHARS).toWellFormed()) });
  }

  #add(repo: string, { number, title, labels, user, merged_at, html_url }: Pull, more: MergedPull = {}): void {
    this.#pulls.set(`${repo}#${number}`, {
      ...{ repo, number, title: oneLine(title), labels: labels.map(({ name }) => oneLine(name)) },
      ...(user && { user: user.login }),
      ...{ merged_at: merged_at as string, html_url, ...more },
    });
  }

  #cut(repo: string, why: string): void {
    this.incomplete.push(`The list of ${repo} is cut short: ${why}. Ask for a later start or fewer repositories.`);
  }

  async #defaultBranch(repo: string): Promise<string> {
    const found = await this.github.get(this.github.url(`repos/${repo}`), Repository);
    if (!found) throw missing(`repository ${repo}`);
    return found.data.default_branch;
  }

  async #startOf(repo: string, since: string): Promise<{ at: number; sha?: string }> {
    if (isMoment(since)) return { at: Date.parse(since) };
    const tag = since.replace(/^tags\//, "");
    const found = await this.github.get(
      this.github.url(`repos/${repo}/commits/tags/${tag}`, { per_page: "1" }),
      Commit,
    );
    if (!found) throw missing(`tag ${tag} in ${repo}`);
    return { at: Date.parse(found.data.commit.committer.date), sha: found.data.sha };
  }
}
