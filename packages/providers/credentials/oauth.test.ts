import { expect, it } from "vitest";
import { OAuthClient } from "./oauth.ts";
import { identify } from "./registration.ts";
import { termsFor } from "./terms.ts";

// Nothing here is fetched: there is no outbound client but one that answers by itself.
const SERVER = "https://crm.test/mcp";
const REDIRECT = "https://gateway.test/t/acme/connections/crm";

async function requestAt(authorizationUrl: string) {
  const credential = {
    type: "oauth",
    authorizationUrl,
    tokenUrl: "https://id.test/token",
    clientId: "a",
    scope: "mail",
  };
  const terms = await termsFor(credential, SERVER, undefined, {});
  const started = await new OAuthClient(undefined, credential, undefined, SERVER).start(REDIRECT, terms);
  const { scope, resource, prompt, access_type } = Object.fromEntries(started.authorizationUrl.searchParams);
  return { scope, resource, prompt, access_type };
}

it.each([
  ["https://id.test/authorize", { scope: "mail", resource: SERVER }],
  ["https://login.microsoftonline.com/acme/oauth2/v2.0/authorize", { scope: "mail offline_access" }],
  [
    "https://accounts.google.com/o/oauth2/v2/auth",
    { scope: "mail", resource: SERVER, access_type: "offline", prompt: "consent" },
  ],
  [
    "https://accounts.google.com/o/oauth2/v2/auth?prompt=login",
    { scope: "mail", resource: SERVER, access_type: "offline", prompt: "login" },
  ],
])("asks %s in its own way", async (url, expected) => {
  expect(await requestAt(url)).toEqual(expected);
});

it("is known by its metadata document where that is taken, unless the admin has it register", async () => {
  const metadata = {
    issuer: "https://id.test",
    authorization_endpoint: "https://id.test/authorize",
    token_endpoint: "https://id.test/token",
    registration_endpoint: "https://id.test/register",
    code_challenge_methods_supported: ["S256"],
    client_id_metadata_document_supported: true,
  };
  const sent = [];
  const outbound = {
    async send(_url, { body }) {
      sent.push(JSON.parse(body));
      return { status: 201, headers: {}, body: JSON.stringify({ ...sent[0], client_id: "registered" }) };
    },
  };
  const idFor = async (given) =>
    (await identify(outbound, { metadata }, REDIRECT, { type: "oauth", ...given })).clientId;
  expect([await idFor({}), await idFor({ registration: "dynamic" })]).toEqual([
    `${REDIRECT}/client.json`,
    "registered",
  ]);
  expect(sent).toMatchObject([{ application_type: "web" }]);
});
