import type { Page } from "playwright-core";
import { afterAll, beforeAll, expect, it } from "vitest";
import {
  button,
  DESKTOP,
  endToken,
  loseAnswers,
  sees,
  signInAs,
  storedByBrowser,
  useConsole,
} from "../../support/members/console.ts";
import { TICKED_EDITORS, TYPED_EDITORS, withDefaults } from "../../support/members/editors.ts";
import { useOwnGateway } from "../../support/product/gateway.ts";
import { startProvider } from "../../support/upstreams/identity-provider.ts";
import { said } from "../../support/upstreams/mcp-upstream.ts";

const gateway = useOwnGateway(1);
const open = useConsole();
const RESTORED = "This is what you typed earlier";
let scene;

beforeAll(async () => {
  const { tenant } = gateway;
  const { admin } = tenant;
  async function send(method: string, path: string, body?) {
    const answer = await admin.api(method, path, body);
    expect(answer.status, JSON.stringify(answer.body)).toBeLessThan(300);
    return answer.body;
  }
  for (const kit of ["notes", "motions"]) await send("PUT", `/kits/${kit}`, { enabled: true });
  await send("PUT", "/library/pay", { title: "Pay" });
  await send("PUT", "/groups/finance", { members: [] });
  const files = await gateway.upstream({ tools: { list: { run: () => said("none") } } });
  await gateway.register("files", { kind: "mcp", url: files.url });
  scene = {
    tenant,
    admin,
    send,
    get: (path: string) => admin.get(path),
    bank: await gateway.bank("bank"),
    idp: await startProvider("generic", gateway.product.origin),
    ids: {
      note: (await send("POST", "/notes", { title: "Plan" })).id,
      channel: (await send("POST", "/notifications/channels", { kind: "email", address: "desk@example.com" })).id,
      reviewer: await tenant.reviewer.id(),
      auditor: await tenant.auditor.id(),
    },
  };
});
afterAll(() => scene?.idp.stop());

async function openEditor({ page: path, opens }) {
  const page = await open(`${gateway.product.origin}/t/${scene.tenant.slug}/${path}`, DESKTOP, scene.idp.origin);
  page.on("dialog", (dialog) => dialog.accept());
  await signInAs(page, scene.admin);
  if (opens) await page.getByRole("button", { name: opens, exact: true }).click();
  return page;
}

const formOf = (page: Page, submit: string) => page.locator("form", { has: button(page, submit) });

it.each(Object.keys(TYPED_EDITORS))("%s loses neither what was typed nor a colleague's save", async (name) => {
  const editor = withDefaults(TYPED_EDITORS[name](scene));
  const { typed, store, stored, secret } = editor;
  await store("first");
  const page = await openEditor(editor);
  const form = formOf(page, editor.submit);
  const field = form.getByLabel(editor.field, { exact: true });
  const save = button(form, editor.submit);
  const giveSecret = async () => secret && form.getByLabel(secret).fill(scene.idp.secret);
  expect(await field.inputValue()).toContain(typed("first").split("\n").slice(0, 2).join("\n"));
  await field.fill(typed("mine"));
  await giveSecret();

  const [warning] = await Promise.all([page.waitForEvent("dialog"), page.reload({ waitUntil: "commit" })]);
  expect(warning.type()).toBe("beforeunload");
  await sees(page, RESTORED);
  expect(await field.inputValue()).toBe(typed("mine"));
  await giveSecret();
  expect(await storedByBrowser(page)).not.toContain(scene.idp.secret);

  await endToken(page, "submit");
  await save.click();
  await sees(page, "Your sign-in had ended");
  expect(await field.inputValue()).toBe(typed("mine"));
  expect(await stored()).toContain("first");
  await giveSecret();

  await store("theirs");
  await save.click();
  const clash = form.locator(".clash");
  await clash.waitFor();
  expect(await clash.textContent()).toContain(typed("theirs").includes("theirs") ? "theirs" : typed("theirs"));
  expect(await field.inputValue()).toBe(typed("mine"));
  await save.click();
  expect(await stored()).toContain("theirs");

  await button(clash, "Keep mine").click();
  const sent = await loseAnswers(page, 1);
  await save.dblclick();
  await expect.poll(stored).toContain("mine");
  await expect.poll(() => sent.length).toBeGreaterThan(1);
  expect(sent[1].headers()["idempotency-key"]).toBe(sent[0].headers()["idempotency-key"]);
  await expect.poll(() => storedByBrowser(page).catch(() => "typed.")).not.toContain("typed.");
  expect(await page.getByText(/That did not work|Someone else saved first/).count()).toBe(0);
});

it.each(Object.keys(TICKED_EDITORS))("%s keeps a tick through a reload, and beside a colleague's", async (name) => {
  const editor = TICKED_EDITORS[name](scene);
  const page = await openEditor(editor);
  const box = page.getByRole("checkbox", { name: editor.box });
  await box.check();
  await page.reload({ waitUntil: "commit" });
  await sees(page, RESTORED);
  expect(await box.isChecked()).toBe(true);

  await editor.theirs();
  await button(page, editor.submit).click();
  await sees(page, "Someone else saved first");
  await button(page, editor.submit).click();
  await page.getByRole("dialog").waitFor({ state: "detached" });
  await editor.expectBoth();
});
