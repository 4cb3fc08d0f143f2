import type { IncomingMessage, ServerResponse } from "node:http";
import type Provider from "oidc-provider";
import { errors, type Interaction, type InteractionResults } from "oidc-provider";
import { ACCESS_TOKEN_SECONDS, DECISION_TOKEN_SECONDS, GRANT_SECONDS, type Principal } from "#core";
import type { Audiences } from "../audiences.ts";
import { requireAllowedClient } from "../client-policy.ts";
import type { Demand } from "../federation/connection.ts";
import type { FederatedLogin } from "../federation/sign-in.ts";
import { recordGrant } from "../grants.ts";
import { findMember, type Member } from "../members.ts";
import { signInResetAt } from "../resets.ts";
import { type Account, accountIdOf, parseAccountId, type SignInAttempt, signIn } from "../sign-in.ts";
import type { IdentityStore } from "../store.ts";
import { refuseIfSuspended } from "../suspension.ts";
import { requireTenant, type Tenant, tenantById } from "../tenants.ts";
import { CONSOLE_CLIENT_ID, isTrusted } from "./clients.ts";
import type { ConsoleSignIns } from "./console-sign-ins.ts";
import { tenantAskedFor } from "./policy.ts";
import { asksToDecide } from "./scopes.ts";
import { SignInEnded } from "./sign-in-ended.ts";

/** What the page of one step shows. */
export interface SignInStep {
  name: "password" | "consent";
  client: Principal["client"];
  /** There is none in the device flow. */
  redirectUri: string | undefined;
  access: "mcp" | "api" | "decide";
  tenant: Tenant | undefined;
  /** Set at consent. */
  member?: Member | undefined;
  loginHint: string;
  /** The step needs no click: consent is not asked for the console, nor a second time after the identity provider. */
  automatic: boolean;
}

interface FlowParts {
  oidcServer: Provider;
  store: IdentityStore;
  audiences: Audiences;
  consoleSignIns: ConsoleSignIns;
}

/** One browser's way through sign-in and consent. Each action gives the URL to send the browser to. */
export class SignInFlow {
  private constructor(
    private readonly oidcServer: Provider,
    private readonly store: IdentityStore,
    private readonly consoleSignIns: ConsoleSignIns,
    private readonly interaction: Interaction,
    readonly step: SignInStep,
  ) {}

  static async resume(
    { oidcServer, store, audiences, consoleSignIns }: FlowParts,
    request: IncomingMessage,
    response: ServerResponse,
  ): Promise<SignInFlow> {
    const interaction = await oidcServer.interactionDetails(request, response).catch((error) => {
      throw error instanceof errors.SessionNotFound ? new SignInEnded() : error;
    });
    const { params, prompt, session } = interaction;
    const clientId = String(params.client_id);
    const name = (await oidcServer.Client.find(clientId))?.clientName ?? "An unnamed app";
    const step: SignInStep = {
      name: prompt.name === "login" ? "password" : "consent",
      client: { id: clientId, name, trusted: await isTrusted(store, clientId) },
      redirectUri: params.redirect_uri as string | undefined,
      access: asksToDecide(params.scope) ? "decide" : (audiences.parse(params.resource)?.kind ?? "mcp"),
      tenant: undefined,
      loginHint: String(params.login_hint ?? ""),
      automatic:
        prompt.name !== "login" && (clientId === CONSOLE_CLIENT_ID || Boolean(interaction.lastSubmission?.consented)),
    };
    const slug = tenantAskedFor(params, audiences);
    if (step.name === "consent" && session) {
      const { tenantId, memberId } = parseAccountId(session.accountId);
      await refuseIfSuspended(store.db.directory, tenantId);
      step.tenant = await tenantById(store.db.directory, tenantId);
      step.member = await store.ledger.read(tenantId, (tx) => findMember(tx, memberId));
    } else if (slug) {
      step.tenant = await requireTenant(store.db.directory, slug);
    }
    // This is checked again when the grant is made. Checking now spares a person a sign-in that must fail.
    const connection = { ...step, resource: String(params.resource) };
    if (step.tenant) await store.ledger.read(step.tenant.id, (tx) => requireAllowedClient(tx, connection));
    return new SignInFlow(oidcServer, store, consoleSignIns, interaction, step);
  }

  get uid(): string {
    return this.interaction.uid;
  }

  /** What this sign-in must ask of an identity provider. */
  get demand(): Demand {
    const { reasons } = this.interaction.prompt;
    if (this.step.access === "decide") return "fresh";
    return ["other_account", "login_prompt", "max_age"].some((reason) => reasons.includes(reason)) ? "choose" : "any";
  }

  async signIn(attempt: SignInAttempt): Promise<string> {
    const account = await signIn(this.store, { ...attempt, tenant: this.step.tenant?.slug ?? attempt.tenant });
    return this.#enter(account, ["pwd"]);
  }

  /** The person already consented, on the page that sent them to the identity provider. */
  signInFederated(login: FederatedLogin): Promise<string> {
    return this.#enter(login, ["oidc", login.issuer], { consented: true, authTime: login.authTime });
  }

  async #enter(account: Account, amr: string[], more: InteractionResults = {}): Promise<string> {
    const accountId = accountIdOf(account);
    const { session } = this.interaction;
    // oidc-provider keeps one account a session, and would send the browser through a logout page.
    if (session && session.accountId !== accountId) {
      await (await this.oidcServer.Session.findByUid(session.uid))?.destroy();
      this.interaction.session = undefined;
    }
    return this.#finish({ ...more, login: { accountId, amr, ts: Math.floor(Date.now() / 1000) } });
  }

  async consent(browser: string): Promise<string> {
    const { params, lastSubmission, result, returnTo } = this.interaction;
    if (result?.consent) return returnTo;
    const { member, tenant, client, access, redirectUri } = this.step;
    const session = await this.oidcServer.Session.findByUid(this.interaction.session?.uid ?? "");
    if (!member || !tenant || !session?.loginTs) return this.switchAccount();
    const resource = String(params.resource);
    const grant = new this.oidcServer.Grant({ accountId: session.accountId, clientId: client.id });
    // For dynamic registration our scopes are also listed as OIDC scopes, so they must be granted as both kinds.
    grant.addOIDCScope(String(params.scope));
    grant.addResourceScope(resource, String(params.scope));
    const id = await grant.save();
    // If the identity provider's clock is ahead, the sign-in must still not be dated after the decision that it backs.
    const at = Math.min(Number(lastSubmission?.authTime ?? session.loginTs), session.loginTs);
    const signIn = { at: new Date(at * 1000), methods: session.amr ?? [] };
    const lasting = client.id === CONSOLE_CLIENT_ID ? ACCESS_TOKEN_SECONDS : GRANT_SECONDS;
    const seconds = access === "decide" ? DECISION_TOKEN_SECONDS : lasting;
    const { loginTs } = session;
    const granted = await this.store.ledger.write(tenant.id, async (tx) => {
      // The member may have been removed, or their sign-in reset, since the page was shown.
      if (!(await findMember(tx, member.id)) || loginTs < (await signInResetAt(tx, member.id))) return false;
      await recordGrant(tx, { id, memberId: member.id, client, resource, signIn, seconds, redirectUri });
      return true;
    });
    if (!granted) return this.switchAccount();
    if (client.id === CONSOLE_CLIENT_ID) {
      await this.consoleSignIns.record(browser, { tenantId: tenant.id, memberId: member.id }, id);
    }
    return this.#finish({ ...lastSubmission, consent: { grantId: id } });
  }

  switchAccount(): Promise<string> {
    return this.#finish({ switchAccount: true });
  }

  deny(): Promise<string> {
    return this.#finish({ error: "access_denied", error_description: "the person declined" });
  }

  async #finish(result: InteractionResults): Promise<string> {
    // Someone who presses Allow and then at once Deny must not be left with a grant.
    const allowed = this.interaction.result?.consent?.grantId;
    if (allowed) await this.oidcServer.Grant.adapter.destroy(allowed);
    this.interaction.result = result;
    await this.interaction.persist();
    return this.interaction.returnTo;
  }
}
