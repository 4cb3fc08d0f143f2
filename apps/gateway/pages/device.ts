import type { FastifyInstance } from "fastify";
import { z } from "zod";
import { parseInput } from "#core";
import { html } from "./html.ts";
import { alert, page } from "./layout.ts";
import type { PageOptions } from "./options.ts";
import { relay } from "./relay.ts";
import { redirected } from "./repeats.ts";

export function deviceCode(xsrf: string, problem: string | undefined): string {
  return page(
    "Connect a device",
    html`<p class="soft">Type the code that your own terminal shows. Never one that someone sent you.</p>${alert(problem)}
    <form method="post" action="/device">
      <input type="hidden" name="xsrf" value="${xsrf}"><input type="hidden" name="confirm" value="yes">
      <label>Code <input name="user_code" autocomplete="off" autocapitalize="characters" required autofocus></label>
      <button type="submit">Continue</button>
    </form>`,
  );
}

export const deviceConnected = (): string => page("The device is connected", html`<p>You can close this page.</p>`);

export function devicePages(app: FastifyInstance, { authorization, repeats }: PageOptions): void {
  app.get("/device", async ({ raw, ip }, reply) => relay(reply, await authorization.verifyDevice(raw, ip)));
  app.post("/device", repeats.once(redirected), async ({ raw, ip, body }, reply) => {
    const form = parseInput(z.record(z.string(), z.string()), body);
    return relay(reply, await authorization.verifyDevice(raw, ip, form));
  });
  // The page that says "You declined" has an error's status, and is as final as the one that says "connected".
  const answered = repeats.once((status) => status < 500);
  app.get("/device/:uid", answered, ({ raw }, reply) => relay(reply, authorization.plain(raw)));
}
