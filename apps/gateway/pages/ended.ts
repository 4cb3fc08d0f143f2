import type { FastifyReply, FastifyRequest } from "fastify";
import { type AuthorizationServer, SignInEnded } from "#identity";
import { html } from "./html.ts";
import { consoleLink, page, sendPage } from "./layout.ts";

const FROM_AN_APP = html`<p class="soft">If an app sent you here, go back to it. If it is not connected, start again there.</p>`;

/** What a page of a sign-in shows once that sign-in is over, as it is after Back. */
export async function sendEndedPage(
  authorization: AuthorizationServer,
  request: FastifyRequest,
  reply: FastifyReply,
): Promise<FastifyReply> {
  const holder = await authorization.signedIn(request.raw, reply.raw);
  if (!holder) {
    const body = html`<p>${new SignInEnded().message}</p><p>${consoleLink("Sign in to the console")}</p>${FROM_AN_APP}`;
    return sendPage(reply.code(400), page("You are not signed in", body));
  }
  const { member, tenant } = holder;
  const body = html`<p>This browser is signed in to ${tenant.name} as ${member.email}.</p>
    <p>${consoleLink("Open the console", tenant.slug)}</p>${FROM_AN_APP}`;
  return sendPage(reply.code(200), page("You are signed in", body));
}
