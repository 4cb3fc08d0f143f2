import { expect, it } from "vitest";
import { parseAddress } from "./address.ts";

it.each([
  ["https://countersign.example/", "https://countersign.example", undefined],
  ["https://countersign.example/t/acme/mcp", "https://countersign.example", "acme"],
  ["https://countersign.example/mcp", "https://countersign.example", undefined],
  ["countersign.example:8443/t/acme/mcp/", "https://countersign.example:8443", "acme"],
  ["localhost:8080", "http://localhost:8080", undefined],
  ["http://[::1]:8080/t/acme/approvals/1", "http://[::1]:8080", "acme"],
])("reads %s", (text, origin, tenant) => {
  expect(parseAddress(text)).toEqual({ origin, tenant });
});

it.each([
  ["http://countersign.example", "Use https"],
  ["http://localhost.example", "Use https"],
  ["ftp://countersign.example", "not a server's URL"],
  ["", "not a server's URL"],
])("refuses %j", (text, message) => {
  expect(() => parseAddress(text)).toThrow(message);
});
