import { expect, it, onTestFinished } from "vitest";
import { accessibilityFaults, button, DESKTOP, sees, signInAs, useConsole } from "../support/members/console.ts";
import { useProduct } from "../support/product/product.ts";
import { startProvider } from "../support/upstreams/identity-provider.ts";

const product = useProduct();
const open = useConsole();

it("an admin sets up a provider in Chromium, and a newcomer signs in through it", async () => {
  const { slug, admin } = await product.tenant({ documents: false, cast: {} });
  const idp = await startProvider("keycloak", product.origin);
  onTestFinished(idp.stop);
  const enterAs = async (page, account: string) => {
    await page.getByLabel("Account", { exact: true }).fill(account);
    await button(page, "Enter").click();
  };

  const page = await open(`${product.origin}/t/${slug}/settings/sign-in`, DESKTOP, idp.origin);
  await signInAs(page, admin);
  await sees(page, `${product.origin}/identity-provider/callback`);
  await page.getByLabel("Provider", { exact: true }).selectOption("keycloak");
  await page.getByLabel("Issuer").fill(idp.issuer);
  await page.getByLabel("Client ID").fill("countersign");
  await page.getByLabel("Client secret").fill(idp.secret);
  await page.getByLabel("Admin groups").fill("admins");
  await page.getByLabel("Reviewer groups").fill("board\nfinance");
  await button(page, "Save and test").click();
  await enterAs(page, idp.add("boss", ["admins", "staff"]));
  await sees(page, "Your test passed");
  await sees(page, "admins, staff");
  expect(new URL(page.url()).search).toBe("");
  await button(page, "Activate").click();
  await button(page, "Activate the provider").click();
  await button(page, "Turn off").click();
  await button(page, "Turn off passwords").click();
  await button(page, "Turn on").waitFor();
  expect(await accessibilityFaults(page)).toEqual([]);

  const newcomer = await open(`${product.origin}/t/${slug}/account`, DESKTOP, idp.origin);
  await button(newcomer, "Continue with Keycloak").waitFor();
  expect(await button(newcomer, "Use a password").count()).toBe(0);
  expect(await accessibilityFaults(newcomer)).toEqual([]);
  await button(newcomer, "Continue with Keycloak").click();
  await enterAs(newcomer, idp.add("newcomer", ["finance"]));
  await sees(newcomer, "newcomer@corp.example");
  await newcomer.getByText("reviewer", { exact: true }).first().waitFor();
});
