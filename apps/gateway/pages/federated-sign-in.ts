import type { FastifyInstance, FastifyReply, FastifyRequest } from "fastify";
import { z } from "zod";
import { parseInput, Refusal } from "#core";
import {
  CONSOLE_CLIENT_ID,
  FEDERATION_CALLBACK_PATH,
  type FederatedOutcome,
  FederatedSignIn,
  type SignInFlow,
  type SignInOptions,
  type SignInStep,
  type Tenant,
} from "#identity";
import { toProblem } from "../http/problem.ts";
import { accessAskedFor } from "./access.ts";
import { html } from "./html.ts";
import { alert, page, sendPage } from "./layout.ts";
import type { PageOptions } from "./options.ts";
import { redirected } from "./repeats.ts";

/** This page is also the consent, because an identity provider that knows the browser redirects back without a page. */
export function identityProviderPage(
  step: SignInStep,
  tenant: Tenant,
  { label, host, passwords }: SignInOptions,
): string {
  const asks = step.client.id !== CONSOLE_CLIENT_ID;
  return page(
    asks ? `Connect to ${tenant.name}?` : `Sign in to ${tenant.name}`,
    html`${asks && html`<p><strong><bdi>${step.client.name}</bdi></strong> asks to act for you.</p>${accessAskedFor(step)}`}
    <p class="soft">${step.access === "decide" && "A decision needs a fresh sign-in. "}You sign in at ${host}.</p>
    <form method="post">
      <input type="hidden" name="tenant" value="${tenant.slug}">
      <button type="submit" name="action" value="provider">${asks ? "Allow, and continue" : "Continue"} with ${label}</button>
      ${passwords && html`<button type="submit" name="action" value="password">Use a password</button>`}
      <button type="submit" name="action" value="deny">${asks ? "Deny" : "Cancel"}</button>
    </form>`,
  );
}

function linkPage({ uid }: SignInFlow, email: string, error?: string): string {
  return page(
    "Link your account",
    html`<p>${email} already has a Countersign account here. Enter its password to show that it is yours.
      From then on you sign in through your organisation, and your roles come from your groups there.</p>${alert(error)}
    <form method="post" action="/sign-in/${uid}/link">
      <label>Email <input name="email" type="email" autocomplete="username" readonly value="${email}"></label>
      <label>Countersign password <input name="password" type="password" autocomplete="current-password" required autofocus></label>
      <button type="submit">Link and continue</button>
    </form>
    <p class="soft">No password? Ask an admin to remove and readmit you.</p>`,
  );
}

function refusedPage({ uid }: SignInFlow, message: string): string {
  return page(
    "You are not signed in",
    html`${alert(message)}
    <form method="post" action="/sign-in/${uid}">
      <button type="submit" name="action" value="switch">Try again, or use another account</button>
      <button type="submit" name="action" value="deny">Cancel</button>
    </form>`,
  );
}

const LinkForm = z.object({ email: z.string().default(""), password: z.string().default("") });

export function federatedSignInPages(app: FastifyInstance, { services, authorization, repeats }: PageOptions): void {
  const { origin, relyingParty } = services;
  const queryOf = ({ url }: FastifyRequest): string => new URL(url, origin).search.slice(1);

  async function proceed(flow: SignInFlow, outcome: FederatedOutcome, reply: FastifyReply): Promise<FastifyReply> {
    if ("linkTo" in outcome) return sendPage(reply, linkPage(flow, outcome.linkTo));
    return reply.redirect(await flow.signInFederated(outcome), 303);
  }

  app.get(FEDERATION_CALLBACK_PATH, async (request, reply) =>
    reply.redirect(await relyingParty.onwardPath(queryOf(request)), 303),
  );

  app.get("/sign-in/:uid/provider", repeats.once(redirected), async (request, reply) => {
    const flow = await authorization.signInFlow(request.raw, reply.raw);
    try {
      return await proceed(flow, await new FederatedSignIn(relyingParty, flow.uid).arrive(queryOf(request)), reply);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return sendPage(reply, refusedPage(flow, toProblem(error, request, reply).detail));
    }
  });

  app.post("/sign-in/:uid/link", repeats.once(redirected), async (request, reply) => {
    const flow = await authorization.signInFlow(request.raw, reply.raw);
    const { email, password } = parseInput(LinkForm, request.body ?? {});
    try {
      return await proceed(flow, await new FederatedSignIn(relyingParty, flow.uid).link(password, request.ip), reply);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const { detail } = toProblem(error, request, reply);
      return sendPage(
        reply,
        error.code === "unauthenticated" ? linkPage(flow, email, detail) : refusedPage(flow, detail),
      );
    }
  });
}
