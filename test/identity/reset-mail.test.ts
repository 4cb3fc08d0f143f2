import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest";
import { Browser } from "../support/members/browser.ts";
import { authorization } from "../support/members/oauth.ts";
import { Person } from "../support/members/person.ts";
import { Product } from "../support/product/product.ts";
import { activate, signInThrough, startProvider } from "../support/upstreams/identity-provider.ts";
import { startMailbox } from "../support/upstreams/mail.ts";

const product = new Product();
let mailbox;
let acme;

beforeAll(async () => {
  mailbox = await startMailbox();
  await product.start({ env: { ...mailbox.env, OUTBOUND_ALLOW: "127.0.0.1" } });
  acme = await product.tenant({ documents: false, cast: { author: ["author"], reviewer: ["reviewer"] } });
  await product.sql("update tenant.members set joined_at = now() - interval '1 day'");
});

afterAll(async () => {
  await product.stop();
  await mailbox.stop();
});

/** Double-clicks "Send me a link", and gives the mail that comes. */
async function forgot({ email }): Promise<string> {
  const mails = () => mailbox.messages.filter(({ to }) => to.includes(email));
  const before = mails().length;
  const browser = new Browser();
  const { url } = await browser.open(`${product.origin}/forgot-password`);
  expect((await browser.doubleClick(url, { email })).html).toContain("a mail is on its way");
  await expect.poll(mails).toHaveLength(before + 1);
  return mails().at(-1).text;
}

it("lets a member in at once after ten wrong guesses and a reset by mail", async () => {
  const { email } = acme.author;
  const browser = new Browser();
  const { url } = await browser.open(authorization(product.origin, { client_id: "countersign-cli" }).url);
  await Promise.all(Array.from({ length: 10 }, (_, guess) => browser.open(url, { email, password: `wrong ${guess}` })));
  expect((await browser.open(url, { email, password: acme.author.password })).status).toBe(429);
  const password = "a new and long password";
  await new Browser().open(/http\S+/.exec(await forgot(acme.author))[0], { password });
  expect((await new Person(product.origin, acme.slug, email, password).get("/me")).email).toBe(email);
  expect((await acme.admin.get("/ledger?type=member.reset_mailed")).items).toHaveLength(1);
});

it("tells a member who cannot use a password how to get in, and sends no link that sets one", async () => {
  const { admin, reviewer, slug } = acme;
  const idp = await startProvider("generic", product.origin);
  onTestFinished(idp.stop);
  await activate(admin, idp.settings(), idp.add("boss", ["admins"]));
  const account = idp.add("linked", ["reviewers"], { email: reviewer.email });
  await signInThrough(product.origin, slug, account, { password: reviewer.password });
  const whileLinked = await forgot(reviewer);
  expect(whileLinked).toContain("You sign in through your organisation's identity provider");
  await admin.api("DELETE", "/identity-provider");
  const afterwards = await forgot(reviewer);
  expect(afterwards).toContain("Ask an admin to reset your sign-in");
  expect(whileLinked + afterwards).not.toContain("/resets/");
});
