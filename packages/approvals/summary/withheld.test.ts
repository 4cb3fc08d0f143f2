import { expect, it } from "vitest";
import { hasSecretShape } from "./withheld.ts";

const RANDOM = "a1B2".repeat(8);

it.each([
  "-----BEGIN RSA PRIVATE KEY-----",
  `Authorization: Bearer ${RANDOM}`,
  `sk_live_${RANDOM}`,
  `the key is sk-${RANDOM}.`,
  `eyJ${RANDOM}.eyJ${RANDOM}.${RANDOM}`,
  "postgres://app:hunter2@db.example/app",
  `https://hooks.slack.com/services/T1/B2/${RANDOM}`,
  `https://mcp.example/sse?api_key=${RANDOM}`,
])("takes %s for a secret", (text) => expect(hasSecretShape(text)).toBe(true));

it.each([
  "Basic authentication is off, and Bearer authentication-everywhere is on",
  "Password: at least twelve characters",
  "input.token == 'x'",
  "the risk-register-procedure-for-2026",
  "https://shop.example:8443/items?key=colour&code=SPRING",
  `https://git.example/commit/${RANDOM}`,
])("takes %s for none", (text) => expect(hasSecretShape(text)).toBe(false));
