// What RFC 7644 §4 lets a client ask about the server.
import { type Json, MAX_SCIM_PAGE_ITEMS } from "#core";
import { ENTERPRISE_SCHEMA, GROUP_SCHEMA, USER_SCHEMA } from "./protocol.ts";

const CORE = "urn:ietf:params:scim:schemas:core:2.0";

export function serviceProviderConfig(baseUrl: string): Json {
  const no = { supported: false };
  return {
    schemas: [`${CORE}:ServiceProviderConfig`],
    patch: { supported: true },
    filter: { supported: true, maxResults: MAX_SCIM_PAGE_ITEMS },
    bulk: { ...no, maxOperations: 0, maxPayloadSize: 0 },
    ...{ changePassword: no, sort: no, etag: no },
    authenticationSchemes: [
      { type: "oauthbearertoken", name: "SCIM token", description: "A token that an admin made." },
    ],
    meta: { resourceType: "ServiceProviderConfig", location: `${baseUrl}/ServiceProviderConfig` },
  };
}

const described = (baseUrl: string, resourceType: string, one: Json): Json => ({
  schemas: [`${CORE}:${resourceType}`],
  ...one,
  meta: { resourceType, location: `${baseUrl}/${resourceType}s/${one.id}` },
});

export function resourceTypes(baseUrl: string): Json[] {
  const schemaExtensions = [{ schema: ENTERPRISE_SCHEMA, required: false }];
  return [
    { id: "User", name: "User", endpoint: "/Users", schema: USER_SCHEMA, schemaExtensions },
    { id: "Group", name: "Group", endpoint: "/Groups", schema: GROUP_SCHEMA },
  ].map((one) => described(baseUrl, "ResourceType", one));
}

const attribute = (name: string, more: Json = {}): Json => ({
  ...{ name, type: "string", multiValued: false, required: false, caseExact: false },
  ...{ mutability: "readWrite", returned: "default", uniqueness: "none" },
  ...more,
});
const texts = (names: string): Json[] => names.split(" ").map((name) => attribute(name));
const unique = (name: string): Json => attribute(name, { required: true, uniqueness: "server" });
const complex = (name: string, subAttributes: Json[], multiValued = false): Json =>
  attribute(name, { type: "complex", subAttributes, multiValued });
const typed = (name: string, parts = "value"): Json =>
  complex(name, [...texts(`${parts} type`), attribute("primary", { type: "boolean" })], true);

const USER = [
  unique("userName"),
  attribute("active", { type: "boolean" }),
  complex("name", texts("formatted givenName middleName familyName honorificPrefix honorificSuffix")),
  ...texts("displayName nickName title userType preferredLanguage locale timezone"),
  typed("emails"),
  typed("phoneNumbers"),
  typed("addresses", "formatted streetAddress locality region postalCode country"),
];
const ENTERPRISE = [
  ...texts("employeeNumber costCenter organization division department"),
  complex("manager", texts("value")),
];

export function schemas(baseUrl: string): Json[] {
  return [
    { id: USER_SCHEMA, name: "User", attributes: USER },
    { id: GROUP_SCHEMA, name: "Group", attributes: [unique("displayName"), complex("members", texts("value"), true)] },
    { id: ENTERPRISE_SCHEMA, name: "EnterpriseUser", attributes: ENTERPRISE },
  ].map((one) => described(baseUrl, "Schema", one));
}
