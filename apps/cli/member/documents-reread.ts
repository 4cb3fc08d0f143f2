import type { Api } from "./api.ts";
import { noticeLines } from "./documents.ts";
import { EXIT, Failure } from "./failure.ts";
import { signedIn } from "./sign-in/session.ts";
import { inertLine } from "./terminal/inert.ts";
import type { Answer } from "./terminal/print.ts";

async function rereadOne(api: Api, slug: string, version?: string): Promise<{ json: object; text: string }> {
  const json = await api.call("POST /documents/:slug/readings", { params: { slug }, query: { version } });
  const outcome = json.changed ? "now reads differently" : json.created ? "reads as before" : "was up to date already";
  const lines = [
    inertLine(`Version ${json.version} of ${slug} ${outcome}.`),
    ...(json.changed ? noticeLines(json) : []),
  ];
  return { json: { slug, ...json }, text: lines.join("\n") };
}

/** With no slug it reads every current version that an earlier reader read, and goes on after one that it cannot. */
export async function reread(slug: string | undefined, { version }: { version?: string }): Promise<Answer> {
  if (!slug && version) throw new Failure("invalid_input", "--version needs a document's slug.");
  const api = await signedIn();
  if (slug) return rereadOne(api, slug, version);
  const documents = [...(await api.list("GET /documents")), ...(await api.list("GET /library"))];
  const answers = [];
  let hasFailed = false;
  for (const { slug } of documents.filter(({ current }) => current?.canReadAgain)) {
    const answer = await rereadOne(api, slug).catch((error: unknown) => {
      if (!(error instanceof Failure && error.code === "unreadable_document")) throw error;
      hasFailed = true;
      return { json: { slug, error: error.message }, text: inertLine(`${slug} keeps its text. ${error.message}`) };
    });
    answers.push(answer);
  }
  return {
    json: { items: answers.map(({ json }) => json) },
    text: answers.map(({ text }) => text).join("\n") || "Every document is up to date.",
    exitCode: hasFailed ? EXIT.failed : 0,
  };
}
