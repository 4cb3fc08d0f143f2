import { errors, jwtVerify } from "jose";
import { LRUCache } from "lru-cache";
import { z } from "zod";
import { type Principal, Refusal, TOKEN_CACHE_BYTES } from "#core";
import { sql } from "#db";
import type { Ledger } from "#ledger";
import type { Audience, Audiences } from "./audiences.ts";
import type { Keyring } from "./keyring.ts";
import { findMember, GROUPS_OF_M, groupsOf } from "./members.ts";
import { refuseIfSuspended } from "./suspension.ts";
import { tenantById } from "./tenants.ts";

const Claims = z.object({
  aud: z.string(),
  exp: z.number(),
  client_id: z.string(),
  scope: z.string().default(""),
  tenant_id: z.uuid(),
  grant_id: z.string(),
});
type Claims = z.infer<typeof Claims>;

type Bearer = Pick<Principal, "tenantId" | "grantId" | "scopes" | "expiresAt">;

interface GrantRow extends Omit<Principal, keyof Bearer | "signIn" | "head"> {
  signedInAt: Date;
  signInMethods: string[];
}

/** Turns access tokens into principals. A signature is checked once; the member and the grant, on every request. */
export class Tokens {
  readonly #verified = new LRUCache<string, Claims>({
    maxSize: TOKEN_CACHE_BYTES,
    // The claims take about as much as the token that holds them.
    sizeCalculation: (_claims, token) => 2 * token.length,
  });
  readonly keys: Keyring["signing"];

  constructor(
    private readonly ledger: Ledger,
    private readonly audiences: Audiences,
    keyring: Keyring,
  ) {
    this.keys = keyring.signing.on("changed", () => this.#verified.clear());
  }

  /** The claims of a token that we signed and that has not expired. */
  async claims(token: string): Promise<Claims | undefined> {
    let claims = this.#verified.get(token);
    if (!claims) {
      const expected = { issuer: this.audiences.origin, typ: "at+jwt", algorithms: ["ES256"] };
      const { current } = this.keys;
      try {
        claims = Claims.parse((await jwtVerify(token, this.keys.publicKey, expected)).payload);
      } catch (error) {
        if (error instanceof errors.JOSEError) return undefined;
        throw error;
      }
      // Cache it only if the keys did not change during the check, because its key may have been retired.
      if (current === this.keys.current) this.#verified.set(token, claims);
    }
    return claims.exp * 1000 > Date.now() ? claims : undefined;
  }

  async authenticate(token: string, audience: Audience): Promise<Principal> {
    const claims = await this.claims(token);
    if (!claims)
      throw new Refusal("unauthenticated", "The token is not valid, or has expired.", {
        forPeople: "Your sign-in has expired. Reload the page to sign in again.",
      });
    if (!this.audiences.serves(claims.aud, audience)) {
      throw new Refusal("unauthenticated", "The token was issued for another resource.");
    }
    const bearer: Bearer = {
      tenantId: claims.tenant_id,
      grantId: claims.grant_id,
      scopes: claims.scope.split(" "),
      expiresAt: new Date(claims.exp * 1000),
    };
    const principal = await this.recheck(bearer);
    if (!principal) {
      await this.ledger.read(bearer.tenantId, (tx) => refuseIfSuspended(tx, bearer.tenantId));
      throw new Refusal("unauthenticated", "The token was revoked, or its member was removed.", {
        forPeople: "Your sign-in has ended. Reload the page to sign in again.",
      });
    }
    if (audience.tenant && audience.tenant !== principal.tenantSlug) {
      throw new Refusal("unauthenticated", "The token belongs to another organisation.");
    }
    return principal;
  }

  /** The principal for a job that acts for a member: their current roles, no scopes, and an untrusted client. */
  async forJob(
    tenantId: string,
    memberId: string,
    job = { id: "countersign-worker", name: "Countersign" },
  ): Promise<Principal | undefined> {
    const head = await this.ledger.head(tenantId);
    return this.ledger.read(tenantId, async (tx) => {
      await refuseIfSuspended(tx, tenantId);
      const member = await findMember(tx, memberId);
      if (!member) return undefined;
      const { kind, name, email, roles } = member;
      const groups = await groupsOf(tx, memberId);
      const { slug: tenantSlug } = await tenantById(tx, tenantId);
      const client: Principal["client"] = { ...job, trusted: false };
      const now = new Date();
      const unsigned: Bearer & Pick<Principal, "signIn"> = {
        tenantId,
        grantId: "",
        scopes: [],
        expiresAt: now,
        signIn: { at: now, methods: [] },
      };
      return {
        ...unsigned,
        tenantSlug,
        memberId,
        kind,
        name,
        email,
        roles,
        groups,
        client,
        head,
      } as unknown as Principal;
    });
  }

  /** The same principal at the current head, for a caller that saw in the ledger no change to its rights. */
  async carryForward(by: Principal): Promise<Principal> {
    return { ...by, head: await this.ledger.head(by.tenantId) };
  }

  /** The bearer's current principal. Undefined if the grant or the member is gone, or the tenant is suspended. */
  async recheck({ tenantId, grantId, scopes, expiresAt }: Bearer): Promise<Principal | undefined> {
    const head = await this.ledger.head(tenantId);
    const row = await this.ledger.cached({ tenantId, head }, `grant ${grantId}`, (tx) =>
      tx.maybeOne<GrantRow>(sql`
        select t.slug as tenant_slug, member_id, kind, m.name, email, roles, signed_in_at, sign_in_methods,
          ${GROUPS_OF_M} as groups,
          jsonb_build_object('id', client_id, 'name', client_name, 'trusted', client_trusted) as client
        from tenant.grants g
          join tenant.members m on m.id = member_id
          join directory.tenants t on t.id = g.tenant_id
        where g.id = ${grantId} and revoked_at is null and removed_at is null and suspended_at is null`),
    );
    if (!row) return undefined;
    // Spelt out, because a spread of a row is slow, and every request comes here.
    const { tenantSlug, memberId, kind, name, email, roles, groups, client } = row;
    const signIn: Principal["signIn"] = { at: row.signedInAt, methods: row.signInMethods };
    return {
      tenantId,
      grantId,
      scopes,
      expiresAt,
      head,
      signIn,
      tenantSlug,
      memberId,
      kind,
      name,
      email,
      roles,
      groups,
      client,
    } as Principal;
  }
}
