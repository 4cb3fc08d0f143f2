import { expect, it } from "vitest";
import { Secrets } from "./secrets.ts";

it("blanks a secret of digits that comes back as a number", () => {
  const secrets = new Secrets();
  secrets.add("839201746512");
  expect(secrets.scrub({ key: 839201746512, count: 8 })).toEqual({ key: "[secret]", count: 8 });
});

it("copies nothing that holds no secret", () => {
  const secrets = new Secrets();
  const value = { rows: [{ id: 1234567, name: "Somebody" }] };
  expect(secrets.scrub(value)).toBe(value);
  secrets.add("another-secret");
  expect(secrets.scrub(value)).toBe(value);
  secrets.add("1234567");
  expect(secrets.scrub(value)).toEqual({ rows: [{ id: "[secret]", name: "Somebody" }] });
});
