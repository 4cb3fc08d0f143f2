import { expect, it } from "vitest";
import { button, sees, signInAs, useConsole } from "../../support/members/console.ts";
import { useProduct } from "../../support/product/product.ts";

const product = useProduct();
const open = useConsole();
const ids = Array.from({ length: 120 }, (_, at) => `R-${at}`);

it("shows a later part of a long table as a table, under its header", async () => {
  const { author, slug: tenant } = await product.tenant({ cast: { author: ["author"] } });
  const csv = `Id,Risk\n${ids.map((id) => `${id},"${"A line\n".repeat(40)}"\n`).join("")}`;
  const markdown = `| Id | Risk |\n| --- | --- |\n${ids.map((id) => `| ${id} | ${"A word ".repeat(40)}|\n`).join("")}`;
  await author.upload("risk-register", csv, { type: "text/csv" });
  await author.upload("incident-log", markdown, { type: "text/markdown" });
  const page = await open(`${product.origin}/t/${tenant}`);
  await signInAs(page, author);
  for (const slug of ["risk-register", "incident-log"]) {
    await page.goto(`${product.origin}/t/${tenant}/documents/${slug}`);
    await button(page, "Next part").click();
    await sees(page, "R-119");
    expect(await page.locator(".document th").allTextContents()).toEqual(["Id", "Risk"]);
    expect(await page.locator(".document tbody tr").first().textContent()).toMatch(/^R-\d+A /);
  }
});
