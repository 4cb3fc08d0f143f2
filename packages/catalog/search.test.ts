import { expect, test } from "vitest";
import { searchCommands } from "./search.ts";

const command = (name: string, title: string) => ({ name, title, description: "" });
const GROUPS = [
  [command("erp_delete_invoice", "Delete an invoice"), command("erp_list_invoices", "List invoices")],
  [command("buy_create_order", "Create a purchase order"), command("buy_create_company", "Create a company")],
];
const found = async (query: string, may = (_command) => true) =>
  (await searchCommands("t", GROUPS, query, may)).map(({ name }) => name);

test.each([
  ["which invoices do we have?", "erp_list_invoices"],
  ["get rid of these invoices", "erp_delete_invoice"],
  ["add companies", "buy_create_company"],
  ["raise a PO", "buy_create_order"],
  ["erp_list_invoices", "erp_list_invoices"],
])("%s", async (query, best) => {
  expect((await found(query))[0]).toBe(best);
});

test("finds nothing that the member may not use, even by its name", async () => {
  expect(await found("erp_delete_invoice", ({ name }) => !name.includes("delete"))).toEqual(["erp_list_invoices"]);
});
