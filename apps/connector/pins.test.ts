import { expect, it } from "vitest";
import { Pins } from "./pins.ts";

const ORIGIN = "https://gateway.example";
const welcome = { type: "welcome", issuer: ORIGIN, tenant: { id: "1", slug: "acme" }, connector: "office" };
const pinned = (file = {}) => new Pins(file, ORIGIN, () => {});

it("holds the gateway to the file's pins", () => {
  for (const tenant of ["1", "acme"]) pinned({ issuer: ORIGIN, tenant }).check(welcome);
  expect(() => pinned({ tenant: "2" }).check(welcome)).toThrow("pins the tenant 2");
  expect(() => pinned({ issuer: "https://other.example" }).check(welcome)).toThrow("pins the issuer");
});

it("holds it to its first welcome, and never takes keys from where it says", () => {
  const pins = pinned();
  pins.check({ ...welcome, issuer: "https://public.example" });
  expect(pins.keysUrl.href).toBe(`${ORIGIN}/jwks`);
  expect(() => pins.check(welcome)).toThrow("another issuer, tenant or connector");
  expect(() => pins.check({ ...pins.pinned, tenant: { id: "2", slug: "acme" } })).toThrow("another issuer, tenant");
});
