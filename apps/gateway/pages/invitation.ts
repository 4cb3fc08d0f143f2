import type { FastifyInstance } from "fastify";
import { MIN_PASSWORD_CHARS, Refusal } from "#core";
import { acceptInvitation, findInvitation, type Invitation, requireTenant, type Tenant } from "#identity";
import { html } from "./html.ts";
import { alert, page, sendPage } from "./layout.ts";
import type { PageOptions } from "./options.ts";

type Params = { tenant: string; secret: string };

function joinPage(tenant: Tenant, { email, roles }: Invitation, name = "", error?: string): string {
  return page(
    `Join ${tenant.name}`,
    html`<p class="soft">You are invited as ${roles.join(" and ")}.</p>${alert(error)}
    <form method="post">
      <label>Email <input type="email" autocomplete="username" readonly value="${email}"></label>
      <label>Full name <small>(it goes on record with what you do)</small>
        <input name="name" autocomplete="name" required autofocus value="${name}"></label>
      <label>Password <small>(${MIN_PASSWORD_CHARS} characters or more)</small>
        <input name="password" type="password" autocomplete="new-password" required minlength="${MIN_PASSWORD_CHARS}"></label>
      <button type="submit">Create my account</button>
    </form>`,
  );
}

export function invitationPages(app: FastifyInstance, { services: { db, ledger, audiences } }: PageOptions): void {
  async function look({ tenant: slug, secret }: Params): Promise<[Tenant, Invitation]> {
    const tenant = await requireTenant(db.directory, slug);
    return [tenant, await ledger.read(tenant.id, (tx) => findInvitation(tx, secret))];
  }

  const url = "/t/:tenant/invitations/:secret";
  app.get<{ Params: Params }>(url, async ({ params }, reply) => sendPage(reply, joinPage(...(await look(params)))));

  app.post<{ Params: Params; Body?: { name?: unknown } }>(url, async ({ params, body }, reply) => {
    const [tenant, invitation] = await look(params);
    try {
      await acceptInvitation(ledger, tenant.id, params.secret, body);
    } catch (error) {
      if (!(error instanceof Refusal && error.code === "invalid_input")) throw error;
      return sendPage(
        reply.code(400),
        joinPage(tenant, invitation, typeof body?.name === "string" ? body.name : "", error.message),
      );
    }
    const next = html`<p>Your account is ready. Sign in as ${invitation.email}.</p>
      <p><a href="/t/${tenant.slug}">Open the console</a>, or give your AI host this URL:</p>
      <p><code>${audiences.mcp(tenant.slug).url}</code></p>`;
    return sendPage(reply, page(`Welcome to ${tenant.name}`, next));
  });
}
