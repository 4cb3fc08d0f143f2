import { expect, it } from "vitest";
import {
  accessibilityFaults,
  addAuthenticator,
  button,
  follow,
  overflowsSideways,
  PHONE,
  sees,
  signInAs,
  storedByBrowser,
  useConsole,
} from "../../support/members/console.ts";
import { useGateway } from "../../support/product/gateway.ts";

const gateway = useGateway();
const open = useConsole();

const TEXT = { type: "string" };
const schema = { type: "object", required: ["path", "content"], properties: { path: TEXT, content: TEXT, mode: TEXT } };
const FILES = {
  openapi: "3.0.3",
  info: { title: "Files", version: "1" },
  paths: {
    "/files": { post: { operationId: "write_file", requestBody: { content: { "application/json": { schema } } } } },
  },
};

it("takes a reviewer through thirty requests, in two tabs, on one password", async () => {
  const { admin, author, reviewer, slug } = gateway.tenant;
  await gateway.register("files", { kind: "openapi", spec: FILES, baseUrl: (await gateway.service()).url });
  await gateway.bank("bank");
  await admin.api("PUT", "/rules/bank_pay", { requirePasskey: true });
  const ask = async (command, input) => (await author.api("POST", `/commands/${command}`, input)).body.approvalId;
  const ids = [];
  for (let at = 0; at < 28; at++) {
    const input = {
      path: `/srv/reports/week-${at}.md`,
      content: `# Report\n${"All is well. ".repeat(20)}Week ${at}.`,
      mode: "644",
    };
    ids.push(
      await ask("files_write_file", {
        ...input,
        ...(at === 3 && { mode: "777", countersign_reason: "The user \u202easked" }),
      }),
    );
  }
  for (const amount of [120, 9000]) ids.push(await ask("bank_pay", { amount, to: ["Ada"] }));

  const home = `${gateway.product.origin.replace("127.0.0.1", "localhost")}/t/${slug}`;
  const first = await open(`${home}/approvals/${ids[0]}`);
  await signInAs(first, reviewer);
  await button(first, "Approve").click();
  await sees(first, "29 left");

  const page = await first.context().newPage();
  const signIns = [];
  page.on("request", (request) => request.url().includes("/authorize") && signIns.push(request.url()));
  await page.goto(`${home}/account`);
  await addAuthenticator(page);
  await button(page, "Create a passkey").click();
  await expect.poll(async () => (await reviewer.get("/me")).passkey).not.toBeNull();
  await follow(page, "Inbox");
  await follow(page, "Review the queue");

  const row = page.getByRole("listitem").filter({ hasText: "week-3.md" });
  await row.getByText("The whole input").click();
  for (const text of ["Unlike 26 others", "Unverified", "U+202E", "Exactly what is sent"])
    await row.getByText(text).first().waitFor();
  await button(page, "Select all 27").click();
  await button(page, "Select all 2").click();
  await row.getByRole("checkbox").uncheck();
  expect(await accessibilityFaults(page)).toEqual([]);
  await page.setViewportSize(PHONE.viewport);
  expect(await overflowsSideways(page)).toBe(false);

  await author.api("POST", `/approvals/${ids[5]}/withdrawal`);
  await button(page, "Approve 28").click();
  await sees(page, "You approved 27 requests. Not recorded: 1");
  await page.reload();
  await row.getByRole("checkbox").check();
  await page.getByLabel("Comment or reason").fill("Not for everyone.");
  await button(page, "Reject 1").click();
  await sees(page, "Nothing is waiting for your decision");

  expect(signIns).toEqual([]);
  expect(await storedByBrowser(page)).not.toContain("eyJ");
  expect((await reviewer.get("/approvals?state=approved")).items).toHaveLength(28);
  expect((await reviewer.get(`/approvals/${ids[29]}`)).decisions[0].passkey).not.toBeNull();

  // A browser whose cookies are gone is another's, although a tab with the token is still open.
  await sees(await open(`${home}/queue`), "Password");
  await page.close();
});
