import type { FastifyInstance } from "fastify";
import { type FieldFault, Refusal } from "#core";
import { acceptInvitation, findInvitation, type Invitation, requireTenant, type Tenant } from "#identity";
import { faultsOf, field, newPasswordField } from "./field.ts";
import { html } from "./html.ts";
import { consoleLink, page, sendPage } from "./layout.ts";
import type { PageOptions } from "./options.ts";
import { succeeded } from "./repeats.ts";

type Params = { tenant: string; secret: string };

const FULL_NAME = { name: "name", label: "Full name", hint: "it goes on record with what you do" };

function joinPage(tenant: Tenant, { email, roles }: Invitation, name = "", faults: FieldFault[] = []): string {
  return page(
    `Join ${tenant.name}`,
    html`<p class="soft">You are invited as ${roles.join(" and ")}.</p>
    <form method="post">
      <label>Email <input type="email" autocomplete="username" readonly value="${email}"></label>
      ${field(FULL_NAME, html`autocomplete="name" required autofocus value="${name}"`, faults)}
      ${newPasswordField("Password", faults)}
      <button type="submit">Create my account</button>
    </form>`,
  );
}

export function invitationPages(app: FastifyInstance, { services, repeats }: PageOptions): void {
  const { db, ledger, audiences } = services;

  async function look({ tenant: slug, secret }: Params): Promise<[Tenant, Invitation]> {
    const tenant = await requireTenant(db.directory, slug);
    return [tenant, await ledger.read(tenant.id, (tx) => findInvitation(tx, secret))];
  }

  const url = "/t/:tenant/invitations/:secret";
  app.get<{ Params: Params }>(url, async ({ params }, reply) => sendPage(reply, joinPage(...(await look(params)))));

  app.post<{ Params: Params; Body?: { name?: unknown } }>(
    url,
    repeats.once(succeeded),
    async ({ params, body }, reply) => {
      const [tenant, invitation] = await look(params);
      try {
        await acceptInvitation(ledger, tenant.id, params.secret, body ?? {});
      } catch (error) {
        if (!(error instanceof Refusal && faultsOf(error).length > 0)) throw error;
        return sendPage(
          reply.code(400),
          joinPage(tenant, invitation, typeof body?.name === "string" ? body.name : "", faultsOf(error)),
        );
      }
      const next = html`<p>Your account is ready. Sign in as ${invitation.email}.</p>
      <p>${consoleLink("Open the console", tenant.slug, invitation.email)}, or give your AI host this URL:</p>
      <p><code>${audiences.mcp(tenant.slug).url}</code></p>`;
      return sendPage(reply, page(`Welcome to ${tenant.name}`, next));
    },
  );
}
