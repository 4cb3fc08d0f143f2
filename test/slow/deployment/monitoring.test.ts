import { once } from "node:events";
import { readFile, rm, writeFile } from "node:fs/promises";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import pg from "pg";
import { pino } from "pino";
import { Registry } from "prom-client";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { parse } from "yaml";
import { MAX_BUFFERED_ACCESS_RECORDS } from "#core";
import { Database } from "#db";
import { readConfig } from "#gateway";
import { AccessLog } from "#ledger";
import { countActivity } from "../../../apps/gateway/telemetry/activity.ts";
import { findPromtool } from "../../support/deployment/cluster-programs.ts";
import { LEGACY, listen, MODERN, modernRequest, post } from "../../support/members/hosts.ts";
import { BANK } from "../../support/product/gateway.ts";
import { freePort } from "../../support/product/ports.ts";
import { run } from "../../support/product/processes.ts";
import { Product } from "../../support/product/product.ts";
import { startHttpService } from "../../support/upstreams/http-service.ts";
import { McpUpstream, said } from "../../support/upstreams/mcp-upstream.ts";

const ALERTS = "deploy/helm/countersign/alerts.yaml";
const PRIVATE = "zebra-crossing";

const product = new Product();
const upstreams = [];
let [collector, bank, tenant, metricsUrl, promtool] = [];

beforeAll(async () => {
  // Installed, if need be, while the other tests run. The test that needs it reports a failure.
  promtool = findPromtool();
  promtool.catch(() => {});
  collector = await startHttpService({ "/v1/traces": () => ({ body: {} }), "/broken": () => ({ status: 400 }) });
  const port = await freePort();
  metricsUrl = `http://127.0.0.1:${port}/metrics`;
  await product.start({
    env: {
      OUTBOUND_ALLOW: "127.0.0.1",
      LIMIT_STREAMS: "2",
      METRICS_PORT: String(port),
      OTEL_EXPORTER_OTLP_ENDPOINT: collector.url,
      OTEL_EXPORTER_OTLP_PROTOCOL: "http/json",
      OTEL_EXPORTER_OTLP_HEADERS: "x-collector-key=k1",
      OTEL_RESOURCE_ATTRIBUTES: "deployment.environment.name=test",
      OTEL_BSP_SCHEDULE_DELAY: "50",
    },
  });
  tenant = await product.tenant({ documents: false, cast: { author: ["author"], reviewer: ["reviewer"] } });
  bank = await startHttpService({
    "/people": () => ({ body: [{ name: PRIVATE }] }),
    "/payments": ({ text }, response) => (JSON.parse(text).amount === 1 ? { status: 500 } : void response.destroy()),
  });
  const traceHeaders = ["traceparent", "TraceState", "baggage"].map((name) => ({ name, in: "header" }));
  const spec = structuredClone(BANK);
  spec.paths["/people"].get.parameters.push(...traceHeaders);
  await register("bank", { kind: "openapi", spec, baseUrl: bank.url });
  await register("till", { kind: "openapi", spec, baseUrl: `${bank.url}/`, effects: { pay: "write" } });
});
afterAll(async () => {
  await product.stop();
  await Promise.all([collector, bank, ...upstreams].map((service) => service?.stop()));
});

async function register(name: string, registration) {
  const { status, body } = await tenant.admin.api("PUT", `/providers/${name}`, registration);
  expect(status, JSON.stringify(body)).toBe(200);
}
const command = (name: string, input = {}, headers = {}) =>
  tenant.author.api("POST", `/commands/${name}`, input, { headers });
async function mcp(method: string, params = {}, headers = {}) {
  const response = await post(
    tenant.author.mcpUrl(),
    await tenant.author.hostToken(),
    modernRequest(method, params),
    headers,
  );
  return { status: response.status, text: await response.text() };
}

const scrape = async (url = metricsUrl) => (await fetch(url)).text();
/** The value of one series, written without our prefix. */
async function measure(series: string, url = metricsUrl) {
  const line = (await scrape(url)).split("\n").find((one) => one.startsWith(`countersign_${series} `));
  return line && Number(line.split(" ").at(-1));
}
async function expectGrowth(growth: Record<string, number>, work: () => Promise<unknown>) {
  const read = () => Promise.all(Object.keys(growth).map(async (series) => (await measure(series)) ?? 0));
  const before = await read();
  await work();
  const grown = async () => (await read()).map((now, index) => [Object.keys(growth)[index], now - before[index]]);
  await expect.poll(async () => Object.fromEntries(await grown()), { timeout: 10_000 }).toEqual(growth);
}

describe("traces", () => {
  let traces = 0;
  const newTrace = (flags = "01") => {
    const id = String(++traces).padStart(32, "a");
    return { id, traceparent: `00-${id}-00f067aa0ba902b7-${flags}` };
  };
  const exported = () =>
    collector.requestsTo("/v1/traces").filter(({ headers }) => /json/.test(headers["content-type"]));
  const spans = () =>
    exported()
      .flatMap(({ text }) => JSON.parse(text).resourceSpans)
      .flatMap(({ scopeSpans }) => scopeSpans.flatMap((scope) => scope.spans))
      .map((span) => ({
        ...span,
        attributes: Object.fromEntries(span.attributes.map(({ key, value }) => [key, Object.values(value)[0]])),
      }));
  async function spanOf(traceId: string, name: string, parent?) {
    const find = () =>
      spans().find(
        (span) => span.traceId === traceId && span.name === name && (!parent || span.parentSpanId === parent.spanId),
      );
    await expect.poll(find, { timeout: 10_000 }).toBeDefined();
    return find();
  }

  it("continue from the header, through the command, to an OpenAPI service", async () => {
    const { id, traceparent } = newTrace();
    const headers = { traceparent, tracestate: `a=${PRIVATE}`, baggage: `a=${PRIVATE}` };
    expect((await command("bank_people", { fields: PRIVATE }, headers)).status).toBe(200);
    const request = await spanOf(id, "POST /api/v1/commands/:name", { spanId: "00f067aa0ba902b7" });
    const ran = await spanOf(id, "command bank_people", request);
    const call = await spanOf(id, "GET", ran);
    expect(request.attributes).toMatchObject({ "http.response.status_code": 200, "countersign.tenant.id": tenant.id });
    expect(ran.attributes).toMatchObject({ "countersign.effect": "read", "countersign.outcome": "ok" });
    expect(BigInt(request.startTimeUnixNano) / 10n ** 9n).toBeGreaterThan(Date.now() / 1000 - 3600);
    const got = bank.requests.at(-1).headers;
    expect([got.traceparent, got.tracestate, got.baggage]).toEqual([
      `00-${id}-${call.spanId}-01`,
      undefined,
      undefined,
    ]);
    expect(exported()[0].headers["x-collector-key"]).toBe("k1");
    expect(JSON.parse(exported()[0].text).resourceSpans[0].resource.attributes).toEqual(
      expect.arrayContaining([
        { key: "service.name", value: { stringValue: "countersign" } },
        { key: "deployment.environment.name", value: { stringValue: "test" } },
      ]),
    );
  });

  it.each([MODERN, LEGACY])("continue from _meta to an MCP server of %s, each call in its own trace", async (era) => {
    const tools = { echo: { inputSchema: { type: "object" }, run: () => said(PRIVATE) } };
    const upstream = await McpUpstream.start({ era, tools });
    // It stays up: the gateway would keep trying one that has gone, and those calls would be counted below.
    upstreams.push(upstream);
    const name = `up${era.slice(0, 4)}`;
    await register(name, { kind: "mcp", url: `${upstream.url}?key=${PRIVATE}`, effects: { "*": "read" } });
    const [proxy, ...calls] = [newTrace(), newTrace(), newTrace(), newTrace()];
    const call = ({ id, traceparent }) =>
      mcp(
        "tools/call",
        { name: `${name}_echo`, arguments: { id, text: PRIVATE }, _meta: { traceparent } },
        { traceparent: proxy.traceparent },
      );
    await call(calls[0]);
    await Promise.all(calls.slice(1).map(call));

    for (const { id } of calls) {
      const request = await spanOf(id, "tools/call");
      expect(request.links).toMatchObject([{ traceId: proxy.id }]);
      const ran = await spanOf(id, `command ${name}_echo`, request);
      const { params, headers } = upstream.calls("echo").find((one) => one.params.arguments.id === id);
      expect(params._meta.traceparent).toBe(`00-${id}-${ran.spanId}-01`);
      expect(headers.traceparent).toMatch(`00-${id}-`);
      await spanOf(id, "POST", ran);
    }
  });

  it("end with their call, though the session that it opened lives on", async () => {
    const listens = [];
    const upstream = await McpUpstream.start({
      era: LEGACY,
      tools: { echo: { inputSchema: { type: "object" }, run: () => said("") } },
      intercept: ({ method, headers }, response) => void (method === "GET" && listens.push({ headers, response })),
    });
    upstreams.push(upstream);
    await register("lasting", { kind: "mcp", url: upstream.url, effects: { "*": "read" } });
    const { id, traceparent } = newTrace();
    await command("lasting_echo", {}, { traceparent });
    await spanOf(id, "command lasting_echo");
    const ofTheCall = () => listens.filter(({ headers }) => headers.traceparent?.includes(id));
    await expect.poll(() => ofTheCall().length).toBe(1);
    const [{ headers, response }] = ofTheCall();
    response.end();
    const ofTheSession = () => listens.filter((one) => one.headers["mcp-session-id"] === headers["mcp-session-id"]);
    await expect.poll(() => ofTheSession().length).toBe(2);
    expect(ofTheSession()[1].headers.traceparent).toBeUndefined();
  });

  it("let no argument set a trace's headers", async () => {
    const { inputSchema } = await tenant.author.get("/commands/bank_people");
    expect(Object.keys(inputSchema.properties)).toEqual(["fields", "salary"]);
    const forged = newTrace();
    await command("bank_people", { traceparent: forged.traceparent });
    expect(JSON.stringify(bank.requests.map(({ headers }) => headers))).not.toContain(forged.id);
  });

  it("begin anew after a malformed parent, and pass on an unsampled one without recording it", async () => {
    for (const traceparent of [PRIVATE, `00-${"0".repeat(32)}-00f067aa0ba902b7-01`, { a: 1 }]) {
      expect((await mcp("tools/call", { name: "bank_people", _meta: { traceparent } })).status).toBe(200);
      const id = bank.requests.at(-1).headers.traceparent.split("-")[1];
      expect((await spanOf(id, "tools/call")).parentSpanId).toBeUndefined();
    }
    const [unsampled, after] = [newTrace("00"), newTrace()];
    await command("bank_people", {}, { traceparent: unsampled.traceparent });
    expect(bank.requests.at(-1).headers.traceparent).toMatch(new RegExp(`^00-${unsampled.id}-\\w{16}-00$`));
    await fetch(`${product.origin}/mcp`, { method: "POST", headers: { traceparent: after.traceparent } });
    expect((await spanOf(after.id, "POST /mcp")).attributes["http.response.status_code"]).toBe(401);
    expect(spans().filter(({ traceId }) => traceId === unsampled.id)).toEqual([]);
  });

  it("mark a failure, and hold nothing that a caller or a service wrote", async () => {
    await command(PRIVATE);
    await mcp(PRIVATE);
    await mcp("resources/read", { uri: `notes://${PRIVATE}` });
    await fetch(`${product.origin}/t/${PRIVATE}/mcp?secret=${PRIVATE}`);
    const { id, traceparent } = newTrace();
    await command("till_pay", { amount: 2, to: [PRIVATE] }, { traceparent });
    expect((await spanOf(id, "command till_pay")).status).toEqual({ code: 2 });
    expect((await spanOf(id, "POST")).attributes["error.type"]).toBe("no_answer");
    const all = exported()
      .map(({ text }) => text)
      .join("");
    for (const secret of [PRIVATE, tenant.author.email, await tenant.author.apiToken()])
      expect(all).not.toContain(secret);
  });
});

describe("metrics", () => {
  it("are served on their own port only", async () => {
    expect((await fetch(metricsUrl)).headers.get("content-type")).toMatch("text/plain");
    expect(await scrape(`${product.origin}/metrics`)).not.toContain("countersign_");
    expect((await fetch(metricsUrl.replace("metrics", "readyz"))).status).toBe(404);
  });

  it("count requests, MCP methods, commands and upstream calls", () =>
    expectGrowth(
      {
        'http_requests_total{method="POST",route="/t/:tenant/mcp",status="200"}': 3,
        'http_requests_total{method="POST",route="/mcp",status="401"}': 1,
        'http_request_duration_seconds_count{route="/mcp"}': 1,
        'mcp_messages_total{method="tools/call"}': 3,
        'commands_total{effect="read",outcome="ok"}': 1,
        'commands_total{effect="consequential",outcome="approval_required"}': 1,
        'commands_total{effect="unresolved",outcome="not_found"}': 1,
        'upstream_requests_total{outcome="2xx"}': 1,
      },
      async () => {
        await mcp("tools/call", { name: "bank_people" });
        await mcp("tools/call", { name: "bank_pay", arguments: { amount: 9 } });
        await command("nothing");
        await mcp("tools/call", { name: "get_approval", arguments: {} });
        await fetch(`${product.origin}/mcp`, { method: "POST" });
      },
    ));

  it("count each lost outcome once, however often it is asked about", () =>
    expectGrowth(
      {
        'unknown_outcomes_total{kind="approved"}': 1,
        'unknown_outcomes_total{kind="write"}': 1,
        'upstream_requests_total{outcome="no_answer"}': 1,
        'upstream_requests_total{outcome="5xx"}': 1,
      },
      async () => {
        await command("till_pay", { amount: 1 });
        await tenant.reviewer.decide((await command("bank_pay", { amount: 3 })).body.approvalId, "approve");
        for (const _ of [1, 2]) expect((await command("bank_pay", { amount: 3 })).body.code).toBe("outcome_unknown");
      },
    ));

  it("count a command that a limit refuses, and an answer that breaks off", async () => {
    const rules = [{ name: "none", access: "allow", maxWritesPerHour: 0 }];
    expect((await tenant.admin.api("PUT", "/providers/till/policy", { rules })).status).toBe(200);
    await expectGrowth({ 'rate_limited_total{level="command"}': 1 }, () =>
      mcp("tools/call", { name: "till_pay", arguments: { amount: 5 } }),
    );
    bank.routes["/echo"] = (_request, response) => void response.write("{", () => response.destroy());
    await command("till_echo");
    await expect.poll(() => measure('upstream_requests_total{outcome="cut_off"}')).toBeGreaterThan(0);
  });

  it("follow streams, keep them out of latency, and count a refusal by a limit", async () => {
    const host = await tenant.author.host();
    const open = () => listen(host, { toolsListChanged: true });
    const streams = [await open(), await open()];
    expect(await measure("open_streams")).toBe(2);
    await expectGrowth({ 'rate_limited_total{level="request"}': 1 }, async () =>
      expect((await mcp("subscriptions/listen", { notifications: { toolsListChanged: true } })).status).toBe(429),
    );
    await expectGrowth({ open_streams: -2, 'mcp_messages_total{method="subscriptions/listen"}': 2 }, () =>
      Promise.all(streams.map(({ subscription }) => subscription.close())),
    );
    const text = await scrape();
    const sum = (pattern) => [...text.matchAll(pattern)].reduce((total, [, value]) => total + Number(value), 0);
    const [all, timed] = [
      sum(/^countersign_http_requests_total.* (\d+)$/gm),
      sum(/duration_seconds_count{route.* (\d+)$/gm),
    ];
    expect(all - timed).toBe(2);
  });

  it("show the job queue", async () => {
    await product.sql(`
      select graphile_worker.add_job('nobody_takes_this', run_at => now() - interval '1 hour');
      select graphile_worker.add_job('nobody_takes_this', run_at => now() - interval '2 hours', job_key => 'dead');
      update graphile_worker._private_jobs set attempts = max_attempts where key = 'dead'`);
    await expect.poll(() => measure('jobs{state="due"}')).toBe(1);
    expect(await measure('jobs{state="dead"}')).toBe(1);
    expect(await measure('jobs{state="scheduled"}')).toBeGreaterThan(0);
    expect(Math.floor((await measure("job_oldest_due_seconds")) / 3600)).toBe(1);
  });

  it("tell a wait for a connection from a lost Postgres", async () => {
    const blocker = new pg.Client(product.database.superuserUrl);
    await blocker.connect();
    await blocker.query("begin; lock table tenant.approvals");
    const size = await measure("db_pool_max_connections");
    const reads = Array.from({ length: size + 3 }, () => tenant.author.api("GET", "/approvals"));
    try {
      await expect.poll(() => measure("db_pool_waiters")).toBeGreaterThan(0);
      // One tenant's reads get half of the pool.
      await expect.poll(() => measure('db_pool_connections{state="busy"}')).toBe(size / 2);
      expect(await measure('dependency_up{name="postgres"}')).toBe(1);
    } finally {
      await blocker.end();
      await Promise.all(reads);
    }
  });

  it("count the access records that a full buffer loses", async () => {
    const registry = new Registry();
    const activity = countActivity(registry);
    const log = pino({ level: "silent" });
    const db = new Database(product.database.runtimeUrl, log, 1);
    const accessLog = new AccessLog(db, log);
    const by = { tenantId: tenant.id, memberId: await tenant.author.id(), client: { id: "test" } };
    for (let n = 0; n < MAX_BUFFERED_ACCESS_RECORDS + 7; n++)
      await accessLog.around(by, "read", `${n}`, async () => {});
    await Promise.all([activity.close(), accessLog.close().then(() => db.close())]);
    expect(await registry.metrics()).toContain("\ncountersign_access_log_dropped_total 7\n");
  });

  it("have no label that a caller chose", async () => {
    await Promise.all([command(PRIVATE), mcp(PRIVATE), fetch(`${product.origin}/${PRIVATE}`, { method: "PUT" })]);
    await expect.poll(scrape).toMatch(/mcp_messages_total{method="other"}/);
    expect(await scrape()).not.toMatch(new RegExp([PRIVATE, tenant.slug, tenant.id, "bank", "127.0.0.1"].join("|")));
  });
});

describe("the dashboard and the alerts", () => {
  const rules = async () => parse(await readFile(ALERTS, "utf8")).groups.flatMap((group) => group.rules);
  const panelQueries = async () =>
    JSON.parse(await readFile("deploy/monitoring/dashboard.json", "utf8"))
      .panels.flatMap(({ targets }) => targets)
      .map(({ expr }) => expr.replaceAll("$__rate_interval", "1m"));

  it("name only metrics and labels that are exposed, and the docs name each of ours", async () => {
    await Promise.all([command("bank_people"), mcp("tools/list")]);
    const text = await scrape();
    const queries = [...(await rules()).map(({ expr }) => expr), ...(await panelQueries())];
    for (const query of queries) {
      const names = query.match(/\b(countersign|nodejs|process)_\w+/g);
      expect(names, query).not.toBeNull();
      const grouped = [...query.matchAll(/by \((.*?)\)/g)].flatMap(([, list]) => list.split(", "));
      const matched = [...query.matchAll(/(\w+)(?:=~?|![=~])"/g)].map(([, label]) => label);
      const labels = [...grouped, ...matched].filter((label) => !["job", "namespace"].includes(label));
      for (const name of names) {
        const [series] = text.match(new RegExp(`^${name}[{ ].*`, "m")) ?? [];
        expect(series, name).toBeDefined();
        for (const label of labels) expect(series, query).toContain(`${label}="`);
      }
    }
    const docs = await readFile("docs/monitoring.md", "utf8");
    for (const [, name] of text.matchAll(/^# TYPE countersign_(\w+)/gm)) expect(docs).toContain(`\`${name}\``);
  });

  it("pass promtool, and each alert fires only when it should", async () => {
    const panels = join(tmpdir(), `countersign-panels-${process.pid}.yaml`);
    const recorded = (await panelQueries()).map((expr, index) => ({ record: `panel${index}`, expr }));
    await writeFile(panels, JSON.stringify({ groups: [{ name: "panels", rules: recorded }] }));
    onTestFinished(() => rm(panels));
    await run(await promtool, ["check", "rules", ALERTS, panels]);
    const cases = "deploy/monitoring/alerts.test.yaml";
    expect(await run(await promtool, ["test", "rules", cases])).toContain("SUCCESS");
    const tested = parse(await readFile(cases, "utf8")).tests.map(({ name }) => name);
    expect(tested).toEqual((await rules()).map(({ alert }) => alert));
  });
});

describe("settings", () => {
  const config = (env) => readConfig({ ...product.env, METRICS_PORT: "", OTEL_EXPORTER_OTLP_ENDPOINT: "", ...env });

  it("leave both off unless asked, and refuse what cannot work", () => {
    const endpoint = { OTEL_EXPORTER_OTLP_ENDPOINT: collector.url };
    const grpc = { OTEL_EXPORTER_OTLP_PROTOCOL: "grpc" };
    expect(config({}).METRICS_PORT).toBeUndefined();
    for (const off of [{}, { ...endpoint, OTEL_SDK_DISABLED: "TRUE" }, { ...endpoint, OTEL_TRACES_EXPORTER: "none" }])
      expect(config({ ...grpc, ...off }).OTEL_TRACES_EXPORTER).toBeUndefined();
    expect(() => config({ ...endpoint, ...grpc })).toThrow("OTEL_EXPORTER_OTLP_PROTOCOL: must be http/protobuf or");
    expect(() => config({ OTEL_EXPORTER_OTLP_ENDPOINT: "collector:4318" })).toThrow("must look like http://");
    expect(() => config({ PORT: "9000", METRICS_PORT: "9000" })).toThrow("METRICS_PORT: must differ from PORT");
  });

  it("load neither library and pass no trace on while they are off", async () => {
    const replica = await product.addReplica({ METRICS_PORT: "", OTEL_SDK_DISABLED: "true", NODE_DEBUG: "esm" });
    const headers = { traceparent: `00-${"b".repeat(32)}-00f067aa0ba902b7-01` };
    expect((await tenant.author.api("POST", "/commands/bank_people", {}, { base: replica.url, headers })).status).toBe(
      200,
    );
    expect(bank.requests.at(-1).headers.traceparent).toBeUndefined();
    await replica.stop();
    const loaded = new Set(replica.log().match(/dist\/[\w.-]+-[A-Z0-9]{8}\.js/g));
    const code = (await Promise.all([...loaded].map((path) => readFile(path, "utf8")))).join("");
    const libraries = ["fastify", "prom-client", "@opentelemetry/sdk-trace"];
    expect(libraries.filter((name) => code.includes(`node_modules/${name}/`))).toEqual(["fastify"]);
  });
});

describe("when what a replica needs is away", () => {
  it("it says so, serves on, and sends its last spans as it stops", async () => {
    const deadRedis = createServer((socket) => socket.destroy()).listen(0, "127.0.0.1");
    await once(deadRedis, "listening");
    onTestFinished(() => void deadRedis.close());
    const port = await freePort();
    const replica = await product.addReplica({
      METRICS_PORT: String(port),
      REDIS_URL: `redis://127.0.0.1:${deadRedis.address().port}`,
      OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: `${collector.url}/broken`,
      OTEL_EXPORTER_OTLP_PROTOCOL: "",
      OTEL_BSP_SCHEDULE_DELAY: "3600000",
    });
    expect(await measure('dependency_up{name="redis"}', `http://127.0.0.1:${port}/metrics`)).toBe(0);
    expect(await measure('dependency_up{name="redis"}')).toBe(1);
    expect((await tenant.author.api("POST", "/commands/bank_people", {}, { base: replica.url })).status).toBe(200);
    expect(await replica.stop()).toBe(0);
    const [{ headers, text }] = collector.requestsTo("/broken");
    expect([headers["content-type"], text]).toEqual([
      "application/x-protobuf",
      expect.stringContaining("command bank_people"),
    ]);
    expect(replica.log()).toContain("spans could not be exported (400)");

    const role = new URL(product.database.runtimeUrl);
    const allow = (limit: number) => product.sql(`alter database ${role.pathname.slice(1)} connection limit ${limit}`);
    await allow(0);
    await product.sql(
      "select pg_terminate_backend(pid) from pg_stat_activity where datname = current_database() and usename = $1",
      [role.username],
    );
    await expect.poll(() => measure('dependency_up{name="postgres"}')).toBe(0);
    expect(await scrape()).not.toMatch(/^countersign_job/m);
    await allow(-1);
    await expect.poll(() => measure('dependency_up{name="postgres"}')).toBe(1);
  });
});
