import { expect, it, onTestFinished } from "vitest";
import { accessibilityFaults, button, DESKTOP, sees, signInAs, useConsole } from "../../support/members/console.ts";
import { useProduct } from "../../support/product/product.ts";
import { activate, signInThrough, startProvider } from "../../support/upstreams/identity-provider.ts";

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

it("shows how each member signs in, offers only what works for them, and says who stopping locks out", async () => {
  const { slug, admin, author, reviewer } = await product.tenant({
    documents: false,
    cast: { author: ["author"], reviewer: ["reviewer"] },
  });
  const idp = await startProvider("generic", product.origin);
  onTestFinished(idp.stop);
  await admin.api("POST", "/clients", { kind: "service", name: "Nightly job", roles: ["author"] });
  const page = await open(`${product.origin}/t/${slug}/settings`);
  await signInAs(page, admin);
  await activate(admin, idp.settings(), idp.add("boss", ["admins"]));
  const account = idp.add("linked", ["reviewers"], { email: reviewer.email });
  await signInThrough(product.origin, slug, account, { password: reviewer.password });
  await page.reload();

  const row = (text: string) => page.getByRole("table", { name: "Members" }).getByRole("row").filter({ hasText: text });
  const offers = async (text: string, signIn: string) => {
    await row(text).getByText(signIn, { exact: true }).waitFor();
    return row(text).getByRole("button").allInnerTexts();
  };
  await button(page, `Reset sign-in: ${author.email}`).waitFor();
  expect(await offers(author.email, "Password")).toEqual(["Roles", "Reset sign-in", "Remove"]);
  expect(await offers(reviewer.email, "Identity provider")).toEqual(["Reset sign-in", "Remove"]);
  expect(await offers("Nightly job", "Client secret")).toEqual(["Roles", "Remove"]);
  expect(await page.content()).not.toContain("service.invalid");
  await button(page, `Reset sign-in: ${reviewer.email}`).click();
  await button(page, "Reset sign-in").click();
  await sees(page, "They can now sign in through the identity provider");

  await admin.api("PUT", "/identity-provider/passwords", { enabled: false });
  await page.reload();
  await sees(page, "Passwords are off");
  expect(await offers(author.email, "Not linked yet")).toEqual(["Roles", "Remove"]);

  await page.goto(`${product.origin}/t/${slug}/settings/sign-in`);
  await button(page, "Stop using it").click();
  await sees(page, "A password that they had before does not work again");
  expect(await page.getByRole("dialog").getByRole("listitem").allInnerTexts()).toEqual([
    expect.stringContaining(reviewer.email),
  ]);
  await button(page, "Go back to passwords").click();
  await page.getByText("Active provider").waitFor({ state: "detached" });
  await page.goto(`${product.origin}/t/${slug}/settings`);
  await button(page, `Reset sign-in: ${reviewer.email}`).waitFor();
  expect(await offers(reviewer.email, "Locked out")).toEqual(["Roles", "Reset sign-in", "Remove"]);
});
