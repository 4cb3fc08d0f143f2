import { FRESH_SIGN_IN_SECONDS, Refusal } from "#core";
import { type Account, signIn } from "../sign-in.ts";
import { type Tenant, tenantById } from "../tenants.ts";
import { admit, type FederatedPerson } from "./admission.ts";
import { staleness } from "./claims.ts";
import type { Demand } from "./connection.ts";
import { activeIdentityProvider } from "./identity-providers.ts";
import { PRESETS } from "./presets.ts";
import type { RelyingParty } from "./relying-party.ts";

/** The sign-in methods of a tenant that has an identity provider. */
export interface SignInOptions {
  label: string;
  host: string;
  passwords: boolean;
}

export interface FederatedLogin extends Account {
  issuer: string;
  /** When the person entered their credentials, in seconds. Set only if that was demanded and checked. */
  authTime: number | undefined;
}

/** Signed in, or the address of the member whose password must be given as well. */
export type FederatedOutcome = FederatedLogin | { linkTo: string };

interface Pending extends FederatedPerson {
  tenantId: string;
  fresh: boolean;
  /** In milliseconds. */
  arrivedAt: number;
}

/** The part of a sign-in that goes through an identity provider. Its caller has checked the sign-in's cookie. */
export class FederatedSignIn {
  constructor(
    private readonly party: RelyingParty,
    private readonly uid: string,
  ) {}

  async offer(tenant: Tenant): Promise<SignInOptions | undefined> {
    const idp = await this.party.store.ledger.read(tenant.id, activeIdentityProvider);
    if (!idp) return undefined;
    const { settings, passwords } = idp;
    return { label: PRESETS[settings.preset].label, host: new URL(settings.issuer).host, passwords };
  }

  async startRedirect(tenant: Tenant, demand: Demand, loginHint: string): Promise<string> {
    const idp = await this.party.store.ledger.read(tenant.id, activeIdentityProvider);
    if (!idp) throw new Refusal("invalid_input", `${tenant.name} has no identity provider. Use your password.`);
    const returnTo = `/sign-in/${this.uid}/provider`;
    return this.party.startRedirect(idp, { tenantId: tenant.id, owner: this.uid, returnTo, demand, loginHint });
  }

  async arrive(query: string): Promise<FederatedOutcome> {
    const redirect = await this.party.takeRedirect(this.uid, query);
    const { tenantId, askedAt, demand } = redirect;
    const { settings, ...arrival } = await this.party.arrive(redirect, query);
    const stale = demand === "fresh" && staleness(settings, arrival.person, askedAt);
    if (stale) throw new Refusal("unauthenticated", stale);
    const pending: Pending = { ...arrival, tenantId, arrivedAt: Date.now(), fresh: demand === "fresh" };
    const outcome = await this.#admit(pending);
    if ("linkTo" in outcome) await this.party.keep("ProviderLink", this.uid, pending);
    return outcome;
  }

  /** Links the identity that just signed in to an existing member, who proves the account with its password. */
  async link(password: string, address: string): Promise<FederatedOutcome> {
    const { store } = this.party;
    const pending = await this.party.recall<Pending>("ProviderLink", this.uid);
    if (pending.fresh && Date.now() - pending.arrivedAt > FRESH_SIGN_IN_SECONDS * 1000) {
      throw new Refusal("invalid_input", "A decision needs a fresh sign-in, and this one has waited too long.");
    }
    const { slug } = await tenantById(store.db.directory, pending.tenantId);
    const attempt = { email: pending.person.email ?? "", password, tenant: slug, address };
    const { memberId } = await signIn(store, attempt, "link");
    await this.party.forget("ProviderLink", this.uid);
    return this.#admit(pending, memberId);
  }

  async #admit(pending: Pending, provenId?: string): Promise<FederatedOutcome> {
    const { tenantId, proof, person, fresh } = pending;
    const { store, onRoles } = this.party;
    const admission = await store.ledger.write(tenantId, (tx) => admit(tx, pending, onRoles, provenId));
    if ("refused" in admission) throw new Refusal("policy_denied", admission.refused);
    if ("linkTo" in admission) return admission;
    return { tenantId, ...admission, issuer: proof.issuer, authTime: fresh ? person.authTime : undefined };
  }
}
