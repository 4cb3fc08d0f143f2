import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { beforeAll, expect, it, onTestFinished, vi } from "vitest";
import { parse } from "yaml";
import { findOutsideTools, INSTALL_TIMEOUT_MS } from "../../support/conformance/outside-tools.ts";
import { accessibilityFaults, button, sees, signInAs, useConsole } from "../../support/members/console.ts";
import { createDesktop } from "../../support/members/desktop.ts";
import { runCli, startCli } from "../../support/product/cli.ts";
import { startConnector } from "../../support/product/connector.ts";
import { useGateway } from "../../support/product/gateway.ts";
import { ScriptedConnector } from "../../support/upstreams/scripted-connector.ts";

const gateway = useGateway();
const open = useConsole();

/** The README's file, with the installed server in place of `npx`. */
let exampleIn: (cwd: string) => object;
beforeAll(async () => {
  const { script } = await findOutsideTools();
  const { files } = JSON.parse(await readFile("examples/filesystem.json", "utf8")).mcpServers;
  const args = [script("mcp-server-filesystem"), files.args.at(-1)];
  exampleIn = (cwd) => ({ mcpServers: { files: { ...files, command: process.execPath, args, cwd } } });
}, INSTALL_TIMEOUT_MS);

it("gets to an approved write_file as the README says, and keeps the provider in the set-up file", async () => {
  const { admin, reviewer } = gateway.tenant;
  const desktop = await createDesktop();
  const cli = (...args: string[]) => runCli(args, desktop.env);
  const [config, setUp] = [join(desktop.home, "mcp.json"), join(desktop.home, "set-up.yaml")];
  await writeFile(config, JSON.stringify(exampleIn(desktop.home)));
  const login = startCli(["login", admin.mcpUrl()], desktop.env);
  await desktop.signIn(admin);
  await login.exited;

  const trial = startCli(["connectors", "try", "laptop", "--config", config], desktop.env);
  onTestFinished(() => void trial.child.kill());
  await vi.waitFor(() => expect(trial.stderr).toMatch(/files is the provider files.*Ready/s), { timeout: 60_000 });
  const write = ["run", "files_write_file", "--path", "hello.txt", "--content", "Hello", "--json"];
  const { approvalId } = JSON.parse((await cli(...write)).stdout);
  await reviewer.decide(approvalId, "approve");
  expect(await cli(...write)).toMatchObject({ code: 0 });
  expect(await readFile(join(desktop.home, "connector-files", await admin.id(), "hello.txt"), "utf8")).toBe("Hello");

  expect((await cli("connectors", "show", "laptop")).stdout).toMatch(/State +connected.*files +mcp +yes +files/s);
  expect((await cli("providers", "add", "file", "--connector", "laptop")).stderr).toContain("Its servers: files");
  expect((await cli("providers", "add", "files", "--connector", "laptop")).stderr).toContain("already named");
  const other = await new ScriptedConnector(
    JSON.parse((await cli("connectors", "create", "lab", "--json")).stdout).token,
  ).attach(admin.origin);
  onTestFinished(() => other.stop());
  await cli("providers", "add", "bank", "--connector", "lab", "--server", "the bank");
  await cli("config", "export", setUp);
  const { providers } = parse(await readFile(setUp, "utf8"));
  expect(providers.files).toMatchObject({ kind: "mcp", connector: "laptop", server: "files" });
  expect(providers.bank).toMatchObject({ kind: "openapi", connector: "lab", server: "the bank" });
  expect(await readFile(setUp, "utf8")).not.toMatch(/cs_connector|connector:\/\//);
  expect(await cli("config", "apply", setUp, "--check")).toMatchObject({ code: 0 });
  await writeFile(setUp, "providers: { more: { kind: mcp, connector: laptop, server: files } }");
  expect(await cli("config", "apply", setUp)).toMatchObject({ code: 0 });
  expect((await admin.get("/connectors/laptop")).servers[0].providers).toEqual(["files", "more"]);

  await cli("connectors", "revoke", "lab");
  trial.child.kill("SIGINT");
  expect(await trial.exited).toBe(0);
  expect((await admin.get("/connectors")).items).toEqual([]);
});

it("makes a connector in the console, adds its server, and replaces its token under dual control", async () => {
  const { admin, reviewer, slug } = gateway.tenant;
  const page = await open(`${admin.origin}/t/${slug}/connectors`);
  await signInAs(page, admin);
  await button(page, "New connector").click();
  await page.getByLabel("Name").fill("office");
  await button(page, "Make the token").click();
  const command = await page.getByText(/=cs_connector_/).innerText();
  const [, token, url] = /^COUNTERSIGN_CONNECTOR_TOKEN=(\S+) countersign connect --url (\S+) /.exec(command);
  await button(page, "Done").click();
  await sees(page, "Not connected yet");
  const connector = await startConnector(url, token, exampleIn((await createDesktop()).home));
  onTestFinished(() => connector.stop());

  await page.getByRole("row", { name: /files.*one for each member.*write_file/ }).waitFor();
  expect(await accessibilityFaults(page)).toEqual([]);
  await button(page, "Add as provider: files of office").click();
  await page.getByLabel("Name").fill("shared");
  await button(page, "Add").click();
  await sees(page, "The server files of the connector office");
  await button(page, "Edit: the service").click();
  await page.getByLabel("Namespace").fill("team");
  await button(page, "Save").click();
  await expect.poll(() => admin.get("/providers/shared")).toMatchObject({ namespace: "team", connector: "office" });

  const call = await gateway.approved("team_write_file", { path: "a.txt", content: "A" });
  await page.goto(`${admin.origin}/t/${slug}/approvals/${call}`);
  await sees(page, "The server files of the connector office");

  await admin.api("PUT", "/dual-control", { enabled: true });
  await page.goto(`${admin.origin}/t/${slug}/connectors`);
  await button(page, "Replace the token: office").click();
  await button(page, "Replace").click();
  await page.getByRole("link", { name: "Open the request" }).click();
  await sees(page, "Replace the token for the connector office, which will get the calls to shared");
  await reviewer.decide(page.url().split("/").at(-1), "approve");
  await page.reload();
  await button(page, "Run it now").click();
  await page.getByText(/=cs_connector_/).waitFor();
  expect(await connector.exited).toBe(1);
  expect((await reviewer.get(`/approvals/${call}`)).state).toBe("void");
});
