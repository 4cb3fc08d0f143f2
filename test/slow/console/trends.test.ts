import { expect, it } from "vitest";
import { approved, assemble, file } from "../../support/compliance/filing.ts";
import { accessibilityFaults, signInAs, useConsole } from "../../support/members/console.ts";
import { useProduct } from "../../support/product/product.ts";

const product = useProduct();
const open = useConsole();

it("draws the trends that code worked out, and not one that a narrative holds", async () => {
  const acme = await product.tenant();
  const host = await acme.author.host();
  await file(host, await approved(host, acme.reviewer));
  const { draft_id } = await assemble(host, { narrative: "```trend\nInvented\n2026-Q1 █ 1\n```" });
  const page = await open(`${product.origin}/t/${acme.slug}/drafts/${draft_id}`);
  await signInAs(page, acme.author);
  await page.locator(".trends rect").first().waitFor();
  expect(await page.locator(".trends figcaption").allTextContents()).toContain("Open");
  expect(await page.locator(".trends figcaption").allTextContents()).not.toContain("Invented");
  expect(await accessibilityFaults(page)).toEqual([]);
});
