import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Fastify from "fastify";
import { z } from "zod";
import { samplePulls, taggedAt } from "./sample-pulls.ts";

export interface SampleGitHub {
  port: number;
  urlFor(tenant: string): string;
  close(): Promise<void>;
}

const NOT_FOUND = { message: "Not Found" };
const NewRelease = z.looseObject({ tag_name: z.string(), draft: z.boolean().default(false) });

type Release = z.infer<typeof NewRelease> & { id: number; html_url: string; note: string };
type Route = { Params: { tenant: string; owner: string; repo: string; id: string } };

export const isSampleGitHub = (url: string): boolean => /^http:\/\/127\.0\.0\.1:\d+\/sample-github\//.test(url);

/** As much of GitHub's API as the release notes kit calls. It keeps its last port if that is free. */
export async function startSampleGitHub(dir: string, lastPort = 0): Promise<SampleGitHub> {
  const file = join(dir, "sample-releases.json");
  const releases: Record<string, Release[]> = existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : {};
  const app = Fastify({ forceCloseConnections: true });
  const pathOf = ({ tenant, owner, repo }: Route["Params"]): string =>
    `/sample-github/${tenant}/repos/${owner}/${repo}`;
  const pullsOf = (params: Route["Params"]) => samplePulls(app.listeningOrigin + pathOf(params));
  const REPO = "/sample-github/:tenant/repos/:owner/:repo";

  // Checks Host, so that a web page cannot reach it by DNS rebinding.
  app.addHook("onRequest", async ({ host }, reply) => {
    if (`http://${host}` !== app.listeningOrigin) return reply.code(404).send(NOT_FOUND);
  });
  app.get(REPO, async () => ({ default_branch: "main" }));
  app.get(`${REPO}/commits/tags/*`, async () => ({ sha: "sample", commit: { committer: { date: taggedAt() } } }));
  app.get<Route>(`${REPO}/pulls`, async ({ params }) => pullsOf(params));
  app.get<Route>(`${REPO}/pulls/:id`, async ({ params }, reply) => {
    return pullsOf(params).find(({ number }) => number === Number(params.id)) ?? reply.code(404).send(NOT_FOUND);
  });
  app.get<Route>(`${REPO}/releases/:id`, async ({ params }, reply) => {
    return releases[pathOf(params)]?.[Number(params.id) - 1] ?? reply.code(404).send(NOT_FOUND);
  });
  app.post<Route>(`${REPO}/releases`, async ({ params, body }, reply) => {
    const path = pathOf(params);
    const earlier = releases[path] ?? [];
    const { data: given } = NewRelease.safeParse(body);
    if (!given) return reply.code(422).send({ message: "Validation Failed" });
    if (earlier.some(({ tag_name, draft }) => tag_name === given.tag_name && !draft))
      return reply.code(422).send({ message: "The sample repository has a release with this tag already." });
    const id = earlier.length + 1;
    const note = "A sample release in the Countersign demo. Nothing was sent to GitHub.";
    const release = { ...given, note, id, html_url: `${app.listeningOrigin}${path}/releases/${id}` };
    releases[path] = [...earlier, release];
    writeFileSync(`${file}.new`, JSON.stringify(releases), { mode: 0o600, flush: true });
    renameSync(`${file}.new`, file);
    return reply.code(201).send(release);
  });

  const listen = (port: number): Promise<string> => app.listen({ host: "127.0.0.1", port });
  const origin = await listen(lastPort).catch(() => listen(0));
  return {
    port: Number(new URL(origin).port),
    urlFor: (tenant) => `${origin}/sample-github/${tenant}`,
    close: () => app.close(),
  };
}
