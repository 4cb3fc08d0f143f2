import { expect, it } from "vitest";
import {
  accessibilityFaults,
  addAuthenticator,
  button,
  DESKTOP,
  follow,
  sees,
  signInAs,
  useConsole,
} from "../../support/members/console.ts";
import { useGateway } from "../../support/product/gateway.ts";

const gateway = useGateway();
const { product, approved } = gateway;
const open = useConsole();
const run = (command) => gateway.tenant.author.api("POST", `/commands/${command}`, { amount: 1 });
const address = (path: string) =>
  `${product.origin.replace("127.0.0.1", "localhost")}/t/${gateway.tenant.slug}/${path}`;

async function visit(person, path: string) {
  const page = await open(address(path), DESKTOP);
  await signInAs(page, person);
  return page;
}

it("lets a requester ask for a second run, and tells its reviewer that the call has run", async () => {
  const { author, reviewer } = gateway.tenant;
  await gateway.bank("bank");
  const first = await approved("bank_pay", { amount: 1 });
  await run("bank_pay");
  const own = await visit(author, `approvals/${first}`);
  await button(own, "Ask to run it again").click();
  await sees(own, "Run bank_pay on bank, again");

  const page = await visit(reviewer, `approvals/${own.url().split("/").at(-1)}`);
  await sees(page, "The same call has already run");
  expect(await page.getByRole("link", { name: "an earlier request" }).getAttribute("href")).toContain(first);
  expect(await accessibilityFaults(page)).toEqual([]);
});

it("has a lost outcome signed with a passkey once the rule asks for one", async () => {
  const { admin, reviewer2 } = gateway.tenant;
  await gateway.bank("lost", { "/payments": () => ({ status: 502 }) });
  const id = await approved("lost_pay", { amount: 1 });
  await run("lost_pay");
  await admin.api("PUT", "/rules/lost_pay", { requirePasskey: true });

  const page = await visit(reviewer2, `approvals/${id}`);
  await addAuthenticator(page);
  await sees(page, "Resolving needs a passkey");
  await page.getByRole("link", { name: "Add one to your account" }).click();
  await button(page, "Create a passkey").click();
  await expect.poll(async () => (await reviewer2.get("/me")).passkey).not.toBeNull();

  await follow(page, "Inbox");
  await page.locator(`a[href$="${id}"]`).click();
  await page.getByLabel("It took effect").check();
  await page.getByLabel("How you found out").fill("It is on the statement.");
  await button(page, "Record the outcome").click();
  await sees(page, "Recorded by");
  const [{ passkey }] = await product.sql("select passkey from tenant.resolutions where approval_id = $1", [id]);
  expect([(await admin.get(`/approvals/${id}`)).state, passkey.rpId]).toEqual(["done", "localhost"]);
});
