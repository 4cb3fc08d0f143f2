import { createRemoteJWKSet, customFetch, errors, type JWTVerifyGetKey, jwtVerify } from "jose";
import { APPROVAL_STATEMENT_TYPE, ApprovalStatement, connectorDestination } from "#api";
import type { Outbound } from "#outbound";
import { Refused } from "../exchange.ts";
import type { Pins } from "../pins.ts";

const CLOCK_TOLERANCE_SECONDS = 60;

export const issuerKeys = (url: URL, outbound: Outbound): JWTVerifyGetKey =>
  createRemoteJWKSet(url, {
    // A new key is learned at once, and a withdrawn one is forgotten within a minute.
    cooldownDuration: 1_000,
    cacheMaxAge: 60_000,
    [customFetch]: (address, { signal }) => outbound.open(new URL(address), { signal }),
  });

/** The call that is about to be made. */
export interface Expected {
  server: string;
  member: string | undefined;
  tool: string;
  input: string;
}

function faultOf(error: unknown): string {
  if (error instanceof errors.JWTExpired) return "has expired. Check the clock of the connector's machine";
  if (error instanceof errors.JWTClaimValidationFailed) return `has the wrong ${error.claim}`;
  const isAboutKeys =
    !(error instanceof errors.JOSEError) || ["ERR_JOSE_GENERIC", "ERR_JWKS_TIMEOUT"].includes(error.code);
  return isAboutKeys ? "cannot be checked, since the issuer's keys cannot be read" : "is not signed by the issuer";
}

/** Checks approval statements against what this process is pinned to. */
export class Statements {
  constructor(
    private readonly pins: Pick<Pins, "pinned">,
    private readonly instance: string,
    private readonly keys: JWTVerifyGetKey,
  ) {}

  async check(jwt: string, { server, member, tool, input }: Expected): Promise<ApprovalStatement> {
    const { issuer, tenant, connector } = this.pins.pinned;
    const refusal = (fault: string): Refused => new Refused(`The connector refused the call: its approval ${fault}.`);
    const { payload } = await jwtVerify(jwt, this.keys, {
      algorithms: ["ES256"],
      typ: APPROVAL_STATEMENT_TYPE,
      issuer,
      audience: connectorDestination(connector, server),
      clockTolerance: CLOCK_TOLERANCE_SECONDS,
    }).catch((error: unknown) => {
      throw refusal(faultOf(error));
    });
    const { data: statement } = ApprovalStatement.safeParse(payload);
    if (!statement) throw refusal("lacks a claim");
    if (statement.tenant.id !== tenant.id) throw refusal("is another tenant's");
    if (statement.process !== this.instance) throw refusal("is for another process");
    if (statement.sub !== member) throw refusal("is another member's");
    if (statement.tool !== tool) throw refusal("is for another tool");
    if (statement.input !== input) throw refusal("is for other input");
    return statement;
  }
}
