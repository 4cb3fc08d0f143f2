import pino from "pino";
import { expect, it } from "vitest";
import { MAX_MEASURED_HOSTS } from "#core";
import { Database } from "#db";
import { sweepPromptUse } from "#mcp";
import { connectWithToken, LEGACY, MODERN } from "../support/members/hosts.ts";
import { register, signIn } from "../support/members/oauth.ts";
import { useGateway } from "../support/product/gateway.ts";

const gateway = useGateway();
const { product } = gateway;
const WAIT = { timeout: 20_000 };
const today = () => new Date().toISOString().slice(0, 10);
const BRIEF = { title: "Brief", description: "Writes a brief.", text: "Write a brief." };

const report = (query = "") => gateway.tenant.auditor.get(`/prompt-use${query}`);
const useOf = async (name: string | null, query = "") => (await report(query)).hosts.find(({ host }) => host === name);

/** Runs work with one client on each replica, one of each era, under one host's name. */
async function asHost(client_name: string, work) {
  const { author } = gateway.tenant;
  const { client_id } = await register(product.origin, { client_name });
  const { access_token } = await signIn(product.origin, author, { client_id, resource: author.mcpUrl() });
  const clients = await Promise.all(
    [MODERN, LEGACY].map((era, index) =>
      connectWithToken(author.mcpUrl(product.replicas[index].url), access_token, era),
    ),
  );
  await work(...clients).finally(() => Promise.all(clients.map((client) => client.close())));
}

it("adds up across replicas and eras, and tells a host that never lists from one whose people never pick", async () => {
  await gateway.tenant.admin.api("PUT", "/workflows/brief", BRIEF);
  await asHost("Zed", async (...clients) => {
    for (const client of clients) {
      await client.listPrompts();
      await Promise.all(Array.from({ length: 3 }, () => client.getPrompt({ name: "brief" })));
      await expect(client.getPrompt({ name: "no_such_prompt" })).rejects.toThrow("no workflow");
    }
  });
  await asHost("Menu", (client) => client.listPrompts());
  await asHost("Agent", async (one, other) => {
    await one.callTool({ name: "get_workflow_template", arguments: { name: "brief" } });
    await other.callTool({ name: "get_workflow_template", arguments: { name: "prepare_board_pack" } });
    await other.callTool({ name: "get_workflow_template", arguments: { name: "no_such_prompt" } });
  });
  await expect
    .poll(async () => (await report()).hosts, WAIT)
    .toMatchObject([
      {
        host: "Agent",
        standing: "never_lists",
        period: { lists: 0, gets: 0, templates: 2 },
        prompts: [
          { name: "brief", templates: 1 },
          { name: "prepare_board_pack", templates: 1 },
        ],
      },
      { host: "Menu", standing: "lists_unpicked", period: { lists: 1, gets: 0 }, prompts: [] },
      { host: "Zed", standing: "picked", period: { lists: 2, gets: 6 }, prompts: [{ name: "brief", gets: 6 }] },
    ]);
  expect(await useOf("Zed", "?prompt=prepare_board_pack")).toMatchObject({ standing: "lists_unpicked" });
  expect(await report()).toMatchObject({ changes: [], retentionDays: 400, to: today() });
});

it("marks a change of words, and not one of instructions", async () => {
  const { admin } = gateway.tenant;
  // What an earlier release served.
  await product.sql(
    "update tenant.prompt_wordings set title = 'Board', since = now() - interval '3 days' where tenant_id = $1 and prompt = 'prepare_board_pack'",
    [gateway.tenant.id],
  );
  await asHost("Zed", async (one, other) => {
    await admin.api("PUT", "/workflows/brief", { ...BRIEF, text: "Write a short brief." });
    await other.listPrompts();
    await expect.poll(async () => (await useOf("Zed")).period.lists, WAIT).toBe(3);
    expect((await report("?prompt=brief")).changes).toEqual([]);
    await admin.api("PUT", "/workflows/brief", { ...BRIEF, title: "Write a one-page brief" });
    await one.listPrompts();
  });
  await expect
    .poll(async () => (await report()).changes, WAIT)
    .toMatchObject([
      { day: today(), prompt: "prepare_board_pack", before: { title: "Board" } },
      { day: today(), prompt: "brief", before: { title: "Brief" }, after: { title: "Write a one-page brief" } },
    ]);
});

it("keeps only so many names, compares with the period before, and forgets what is old", async () => {
  const { id } = gateway.tenant;
  await product.sql(
    `with named as (insert into tenant.prompt_hosts select $1, 'Old ' || n from generate_series(1, $2::int) n returning host)
     insert into tenant.prompt_use
     select $1, (now() at time zone 'utc')::date - case host when 'Old 1' then 30 else 400 end, host, '', 9, 4, 0, 0 from named`,
    [id, MAX_MEASURED_HOSTS - 3],
  );
  await asHost("Latecomer", (client) => client.listPrompts());
  await expect.poll(() => useOf(null), WAIT).toMatchObject({ period: { lists: 1 } });
  expect(await useOf("Old 1")).toMatchObject({ standing: "absent", period: { lists: 0 }, before: { lists: 4 } });
  expect(await useOf("Old 1", "?days=31")).toMatchObject({ standing: "lists_unpicked" });

  const db = new Database(product.database.runtimeUrl, pino({ enabled: false }));
  await db.withTenant(id, "write", sweepPromptUse).finally(() => db.close());
  expect((await report()).changes).toHaveLength(2);
  await asHost("Latecomer", (client) => client.listPrompts());
  await expect.poll(() => useOf("Latecomer"), WAIT).toMatchObject({ period: { lists: 1 } });
});

it("is for auditors and admins, and refuses a period that it does not keep", async () => {
  const { author, admin } = gateway.tenant;
  expect((await author.api("GET", "/prompt-use")).body.code).toBe("policy_denied");
  for (const days of ["0", "201", "1.5", "many"])
    expect((await admin.api("GET", `/prompt-use?days=${days}`)).body.code).toBe("invalid_input");
});
