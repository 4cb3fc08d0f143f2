import type { FastifyInstance } from "fastify";
import { z } from "zod";
import { parseInput, Refusal } from "#core";
import { isLoopback, type SignInStep } from "#identity";
import { toProblem } from "../http/problem.ts";
import { takeResponse } from "../http/raw.ts";
import { type Html, html } from "./html.ts";
import type { PageOptions } from "./index.ts";
import { alert, page, sendPage } from "./layout.ts";

const Form = z.object({
  action: z.enum(["continue", "deny", "switch"]).default("continue"),
  email: z.string().default(""),
  password: z.string().default(""),
  tenant: z.string().trim().toLowerCase().default(""),
});

const ACCESS: Record<SignInStep["access"], Html> = {
  mcp: html`<li>Read the organisation's documents and use its workflows</li><li>Run tools and ask for approvals, as you</li>
    <li>It cannot approve or reject anything</li>`,
  api: html`<li>Use the Countersign API with your roles</li><li>It cannot approve or reject anything</li>`,
  decide: html`<li><strong>Approve or reject requests in your name</strong>, for ten minutes</li>
    <li>Allow this only if you started it yourself, just now</li>`,
};

function destination(redirectUri: string | undefined): string {
  if (!redirectUri) return "the device that showed the code. Go on only if it is yours";
  const { protocol, host, hostname } = new URL(redirectUri);
  if (!protocol.startsWith("http")) return `the app that opens ${protocol}//${host}`;
  return isLoopback(hostname) ? `a program on this computer (${host})` : host;
}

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
        html`<label>Organisation <small>(its short name, if you belong to several)</small>
        <input name="tenant" autocapitalize="none" value="${form?.tenant}"></label>`
      }
      <button type="submit">Sign in</button>
      <button type="submit" name="action" value="deny" formnovalidate>Cancel</button>
    </form>
    <p><a href="/forgot-password">Forgot your password?</a></p>`,
  );
}

function consentPage({ client, tenant, member, access, redirectUri }: SignInStep): string {
  return page(
    `Connect to ${tenant?.name}?`,
    html`<p><strong><bdi>${client.name}</bdi></strong> asks to act for ${member?.email}.</p>
    <ul>${ACCESS[access]}</ul>
    <p>Access will go to <strong>${destination(redirectUri)}</strong>.
      ${client.id.startsWith("https:") && html`The app is published by <strong>${new URL(client.id).host}</strong>.`}
      ${!client.trusted && "A name proves nothing, so allow it only if you expect that destination."}</p>
    <form method="post">
      <button type="submit" name="action" value="continue">Allow</button>
      <button type="submit" name="action" value="deny">Deny</button>
      <button type="submit" name="action" value="switch">Use another account</button>
    </form>`,
  );
}

export function signInPages(app: FastifyInstance, { services: { origin }, authorization }: PageOptions): void {
  app.get("/authorize", async (request, reply) => {
    // Cookies set for `localhost` would not come back at 127.0.0.1.
    if (URL.parse(`http://${request.headers.host}`)?.hostname !== new URL(origin).hostname) {
      return reply.redirect(`${origin}/authorize${new URL(request.url, origin).search}`, 303);
    }
    return (await authorization.authorize(request.raw))(takeResponse(reply));
  });
  app.get("/authorize/:uid", (request, reply) => authorization.plain(request.raw)(takeResponse(reply)));

  app.get("/sign-in/:uid", async (request, reply) => {
    const flow = await authorization.signInFlow(request.raw, reply.raw);
    if (flow.step.automatic) return reply.redirect(await flow.consent(), 303);
    return sendPage(reply, flow.step.name === "password" ? passwordPage(flow.step) : consentPage(flow.step));
  });

  app.post("/sign-in/:uid", async (request, reply) => {
    const flow = await authorization.signInFlow(request.raw, reply.raw);
    const form = parseInput(Form, request.body ?? {});
    if (form.action === "deny") return reply.redirect(await flow.deny(), 303);
    if (form.action === "switch") return reply.redirect(await flow.switchAccount(), 303);
    if (flow.step.name === "consent") return reply.redirect(await flow.consent(), 303);
    try {
      return reply.redirect(await flow.signIn({ ...form, tenant: form.tenant || undefined, address: request.ip }), 303);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return sendPage(reply, passwordPage(flow.step, form, toProblem(error, request, reply).detail));
    }
  });

  app.post("/sign-out", async (request, reply) => {
    await authorization.signOut(request.raw, reply.raw);
    return reply.code(204).send();
  });
}
