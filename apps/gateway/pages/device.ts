import type { FastifyInstance } from "fastify";
import { z } from "zod";
import { parseInput } from "#core";
import { takeResponse } from "../http/raw.ts";
import { html } from "./html.ts";
import { alert, page } from "./layout.ts";
import type { PageOptions } from "./options.ts";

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

export function devicePages(app: FastifyInstance, { authorization }: PageOptions): void {
  app.get("/device", async ({ raw, ip }, reply) => (await authorization.verifyDevice(raw, ip))(takeResponse(reply)));
  app.post("/device", async ({ raw, ip, body }, reply) => {
    const form = parseInput(z.record(z.string(), z.string()), body);
    return (await authorization.verifyDevice(raw, ip, form))(takeResponse(reply));
  });
  app.get("/device/:uid", ({ raw }, reply) => authorization.plain(raw)(takeResponse(reply)));
}
