import { countTokens } from "gpt-tokenizer";
import { expect, test } from "vitest";
import { GENERIC_TOOLS } from "#catalog";
import { githubDescription } from "../../test/support/conformance/outside-tools.ts";
import { healthDuring } from "../../test/support/product/health.ts";
import { useOwnProduct } from "../../test/support/product/product.ts";
import { startHttpService } from "../../test/support/upstreams/http-service.ts";
import { report } from "../report.ts";
import { HELD_OUT, type Task, TUNING } from "./tasks.ts";

const product = useOwnProduct({ env: { OUTBOUND_ALLOW: "127.0.0.1" } });

const tokensOf = (value: unknown) => countTokens(JSON.stringify(value));

async function everyItem(member, path: string) {
  const items = [];
  for (let cursor = ""; cursor !== null; ) {
    const page = await member.get(`${path}&limit=200${cursor && `&cursor=${cursor}`}`);
    items.push(...page.items);
    cursor = page.nextCursor ?? null;
  }
  return items;
}

async function score(member, tasks: Task[]) {
  const commands = await everyItem(member, "/providers/github/commands?q=");
  const nameOf = (operationId: string) => commands.find(({ key }) => key === operationId).name;
  const places = [];
  for (const [request, ...operationIds] of tasks) {
    const wanted = operationIds.map(nameOf);
    const { items } = await member.get(`/commands?limit=5&q=${encodeURIComponent(request)}`);
    places.push(items.findIndex(({ name }) => wanted.includes(name)));
  }
  const [first, inFive] = [places.filter((place) => place === 0), places.filter((place) => place >= 0)];
  return `${inFive.length} of ${tasks.length} (first: ${first.length})`;
}

test("GitHub's description behind the gateway", async ({ onTestFinished }) => {
  const description = Buffer.from(await githubDescription());
  const service = await startHttpService({ "/openapi.json": () => ({ body: description }) });
  onTestFinished(service.stop);
  const { admin } = await product.tenant({ documents: false, cast: {} });

  const began = performance.now();
  const load = async () => {
    const provider = { kind: "openapi", spec: `${service.url}/openapi.json`, baseUrl: service.url };
    expect((await admin.api("PUT", "/providers/github", provider)).status).toBeLessThan(300);
    const registered = performance.now();
    await admin.get("/commands?q=issue");
    return { registering: registered - began, searching: performance.now() - registered };
  };
  const { result, delays } = await healthDuring(product.origin, load());

  const { tools } = await (await admin.host()).listTools();
  const commands = await everyItem(admin, "/commands?provider=github");
  report({
    "Operations loaded": commands.length,
    "Operations skipped": (await admin.get("/providers/github")).skipped.length,
    "Registering by URL, ms": Math.round(result.registering),
    "The first search, which builds the index, ms": Math.round(result.searching),
    "Longest wait for /healthz meanwhile, ms": Math.round(Math.max(...delays)),
    "Tokens of the five generic tools": tokensOf(
      tools.filter(({ name }) => Object.values(GENERIC_TOOLS).includes(name)),
    ),
    [`Tokens of the whole list, ${tools.length} tools`]: tokensOf(tools),
    "Tokens of listing every command": tokensOf(
      commands.map(({ name, description, inputSchema }) => ({ name, description, inputSchema })),
    ),
    "Right command in the first five, held-out tasks": await score(admin, HELD_OUT),
    "Right command in the first five, tuning tasks": await score(admin, TUNING),
  });
});
