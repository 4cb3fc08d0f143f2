import type { FastifyInstance, FastifyRequest } from "fastify";
import { z } from "zod";
import { parseInput, Refusal } from "#core";
import { FederatedSignIn, requireTenant, type SignInFlow, type SignInStep, type Tenant } from "#identity";
import { toProblem } from "../http/problem.ts";
import { accessAskedFor } from "./access.ts";
import { sendEndedPage } from "./ended.ts";
import { identityProviderPage } from "./federated-sign-in.ts";
import { html } from "./html.ts";
import { alert, page, sendPage } from "./layout.ts";
import type { PageOptions } from "./options.ts";
import { relay } from "./relay.ts";
import { ENDED_PATH, redirected } from "./repeats.ts";

const Form = z.object({
  action: z.enum(["continue", "deny", "switch", "organisation", "password", "provider"]).default("continue"),
  email: z.string().default(""),
  password: z.string().default(""),
  tenant: z.string().trim().toLowerCase().default(""),
});

const isForProvider = ({ body }: FastifyRequest): boolean => Form.safeParse(body).data?.action === "provider";

function passwordPage(
  { tenant, client, access, loginHint }: SignInStep,
  form?: z.infer<typeof Form>,
  error?: string,
): string {
  const why =
    access === "decide" ? "A decision needs a fresh sign-in." : html`To continue to <bdi>${client.name}</bdi>.`;
  return page(
    tenant ? `Sign in to ${tenant.name}` : "Sign in",
    html`<p class="soft">${why}</p>${alert(error)}
    <form method="post">
      <label>Email <input name="email" type="email" autocomplete="username" required autofocus value="${form?.email ?? loginHint}"></label>
      <label>Password <input name="password" type="password" autocomplete="current-password" required></label>
      ${
        !tenant &&
        html`<label>Organisation <small>(its short name, for single sign-on or if you belong to several)</small>
        <input name="tenant" autocapitalize="none" value="${form?.tenant}"></label>`
      }
      <button type="submit">Sign in</button>
      ${!tenant && html`<button type="submit" name="action" value="organisation" formnovalidate>Use single sign-on</button>`}
      <button type="submit" name="action" value="deny" formnovalidate>Cancel</button>
    </form>
    <p><a href="/forgot-password">Forgot your password?</a></p>`,
  );
}

function consentPage(step: SignInStep): string {
  const { client, tenant, member } = step;
  return page(
    `Connect to ${tenant?.name}?`,
    html`<p><strong><bdi>${client.name}</bdi></strong> asks to act for ${member?.email}.</p>
    ${accessAskedFor(step)}
    <form method="post">
      <button type="submit" name="action" value="continue">Allow</button>
      <button type="submit" name="action" value="deny">Deny</button>
      <button type="submit" name="action" value="switch">Use another account</button>
    </form>`,
  );
}

export function signInPages(app: FastifyInstance, { services, authorization, repeats }: PageOptions): void {
  const { origin, db, relyingParty } = services;

  /** A tenant with an identity provider shows that first. */
  async function offerPage({ step, uid }: SignInFlow, tenant: Tenant | undefined): Promise<string | undefined> {
    const offer = tenant && (await new FederatedSignIn(relyingParty, uid).offer(tenant));
    return offer && identityProviderPage(step, tenant, offer);
  }

  async function tenantOf(flow: SignInFlow, slug: string): Promise<Tenant> {
    if (!flow.step.tenant && !slug) throw new Refusal("invalid_input", "Enter your organisation's short name.");
    return flow.step.tenant ?? requireTenant(db.directory, slug);
  }

  app.get("/authorize", async (request, reply) => {
    // Cookies set for `localhost` would not come back at 127.0.0.1.
    if (URL.parse(`http://${request.headers.host}`)?.hostname !== new URL(origin).hostname) {
      return reply.redirect(`${origin}/authorize${new URL(request.url, origin).search}`, 303);
    }
    return relay(reply, await authorization.authorize(request.raw));
  });
  app.get("/authorize/:uid", repeats.once(redirected), ({ raw }, reply) => relay(reply, authorization.plain(raw)));

  app.get(ENDED_PATH, (request, reply) => sendEndedPage(authorization, request, reply));

  app.get("/sign-in/:uid", repeats.once(redirected), async (request, reply) => {
    const flow = await authorization.signInFlow(request.raw, reply.raw);
    if (flow.step.automatic) return reply.redirect(await flow.consent(request.browser), 303);
    if (flow.step.name === "consent") return sendPage(reply, consentPage(flow.step));
    return sendPage(reply, (await offerPage(flow, flow.step.tenant)) ?? passwordPage(flow.step));
  });

  // A trip to the identity provider serves once, so each press starts its own, unless an earlier one has come back.
  const signedIn = repeats.once((status, request) => redirected(status, request) && !isForProvider(request));
  app.post<{ Params: { uid: string } }>("/sign-in/:uid", signedIn, async (request, reply) => {
    const form = parseInput(Form, request.body ?? {});
    for (const onward of isForProvider(request) ? ["authorize", "device"] : []) {
      const path = `/${onward}/${request.params.uid}`;
      if (await repeats.hasVisited(request, path)) return reply.redirect(path, 303);
    }
    const flow = await authorization.signInFlow(request.raw, reply.raw);
    if (form.action === "deny") return reply.redirect(await flow.deny(), 303);
    if (form.action === "switch") return reply.redirect(await flow.switchAccount(), 303);
    if (flow.step.name === "consent") return reply.redirect(await flow.consent(request.browser), 303);
    if (form.action === "password")
      return sendPage(reply, passwordPage(flow.step, { ...form, email: flow.step.loginHint }));
    if (form.action === "provider") {
      const provider = new FederatedSignIn(relyingParty, flow.uid);
      const tenant = await tenantOf(flow, form.tenant);
      return reply.redirect(await provider.startRedirect(tenant, flow.demand, flow.step.loginHint), 303);
    }
    try {
      if (form.action === "organisation") {
        const offer = await offerPage(flow, await tenantOf(flow, form.tenant));
        if (!offer) throw new Refusal("invalid_input", "That organisation has no single sign-on. Use your password.");
        return sendPage(reply, offer);
      }
      return reply.redirect(await flow.signIn({ ...form, tenant: form.tenant || undefined, address: request.ip }), 303);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return sendPage(reply, passwordPage(flow.step, form, toProblem(error, request, reply).detail));
    }
  });
}
