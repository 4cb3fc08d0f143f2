import { expect, it } from "vitest";
import { hasSecretShape } from "./withheld.ts";

const RANDOM = "a1B2".repeat(8);

it.each([
  "-----BEGIN RSA PRIVATE KEY-----",
  `Authorization: Bearer ${RANDOM}`,
  `sk_live_${RANDOM}`,
  `the key is sk-${RANDOM}.`,
  `eyJ${RANDOM}.eyJ${RANDOM}.${RANDOM}`,
  ...["hunter2", "password1", "$ecret1", "x9x", "{a1B2"].map((word) => `postgres://app:${word}@db.example/app`),
  "postgres://user:password@host/db, such as redis://:hunter2@cache.example",
  `https://hooks.slack.com/services/T1/B2/${RANDOM}`,
  `https://mcp.example/sse?api_key=${RANDOM}`,
  "DB_HOST=db\nDB_PASSWORD=hunter2hunter2\n",
  `{"region": "eu", "apiKey": "${RANDOM}"}`,
  `client_secret: ${RANDOM}`,
])("takes %s for a secret", (text) => expect(hasSecretShape(text)).toBe(true));

it.each([
  "Basic authentication is off, and Bearer authentication-everywhere is on",
  "Password: at least twelve characters",
  "input.token == 'x'",
  "password = sha256(given)",
  '{"jsonwebtoken": "9.0.2-beta.1", "password": "Password"}',
  "api_key: $API_KEY_2026",
  ...["password", "YOUR_PASSWORD", "<password>", "{{db.password}}", "$DB_PASS", "$(PASS)", "****", "xxx"].map(
    (word) => `Addresses such as postgres://user:${word}@host/db now work`,
  ),
  "the risk-register-procedure-for-2026",
  "https://shop.example:8443/items?key=colour&code=SPRING",
  `https://git.example/commit/${RANDOM}`,
])("takes %s for none", (text) => expect(hasSecretShape(text)).toBe(false));
