import type { FastifyInstance } from "fastify";
import { z } from "zod";
import { type FieldFault, parseInput, Refusal } from "#core";
import { completeReset, findReset, requestResetMail, requireTenant, type Tenant } from "#identity";
import { faultsOf, newPasswordField } from "./field.ts";
import { html } from "./html.ts";
import { consoleLink, page, sendPage } from "./layout.ts";
import type { PageOptions } from "./options.ts";
import { succeeded } from "./repeats.ts";

type Params = { tenant: string; secret: string };

const ASK_ADMIN = html`<p class="soft">Lost your passkey as well, or no mail? An admin of your organisation can reset your sign-in.</p>`;

function passwordPage(tenant: Tenant, email: string, faults: FieldFault[] = []): string {
  return page(
    `New password for ${tenant.name}`,
    html`<p class="soft">This signs you out everywhere, and is recorded in the ledger.</p>
    <form method="post">
      <label>Email <input type="email" autocomplete="username" readonly value="${email}"></label>
      ${newPasswordField("New password", faults, "autofocus")}
      <button type="submit">Set my password</button>
    </form>`,
  );
}

export function resetPages(app: FastifyInstance, { services, repeats }: PageOptions): void {
  const { db, ledger, config } = services;

  app.get("/forgot-password", async (_request, reply) => {
    const form = html`<form method="post">
      <label>Email <input name="email" type="email" autocomplete="username" required autofocus></label>
      <button type="submit">Send me a link</button>
    </form>${ASK_ADMIN}`;
    const noMail = html`<p>This server sends no mail. Ask an admin of your organisation to reset your sign-in.</p>`;
    return sendPage(reply, page("Forgot your password?", config.SMTP_URL ? form : noMail));
  });

  app.post("/forgot-password", repeats.once(succeeded), async ({ body, ip }, reply) => {
    if (!config.SMTP_URL)
      throw new Refusal("conflict", "This server sends no mail. Ask an admin to reset your sign-in.");
    await requestResetMail(services, parseInput(z.object({ email: z.string() }), body).email, ip);
    return sendPage(
      reply,
      page(
        "Check your mail",
        html`<p>If that address has an account, a mail is on its way. It has a link that sets a new password or, if the
        account cannot use a password, says how to get in.</p>${ASK_ADMIN}`,
      ),
    );
  });

  async function look({ tenant: slug, secret }: Params): Promise<[Tenant, string]> {
    const tenant = await requireTenant(db.directory, slug);
    return [tenant, (await ledger.read(tenant.id, (tx) => findReset(tx, secret))).email];
  }

  const url = "/t/:tenant/resets/:secret";
  app.get<{ Params: Params }>(url, async ({ params }, reply) => sendPage(reply, passwordPage(...(await look(params)))));

  app.post<{ Params: Params }>(url, repeats.once(succeeded), async ({ params, body }, reply) => {
    const [tenant, email] = await look(params);
    try {
      await completeReset(ledger, tenant.id, params.secret, body ?? {});
    } catch (error) {
      if (!(error instanceof Refusal && faultsOf(error).length > 0)) throw error;
      return sendPage(reply.code(400), passwordPage(tenant, email, faultsOf(error)));
    }
    return sendPage(
      reply,
      page("Your password is set", html`<p>${consoleLink("Sign in to the console", tenant.slug, email)}</p>`),
    );
  });
}
