import formbody from "@fastify/formbody";
import type { FastifyInstance } from "fastify";
import { MAX_FORM_BODY_BYTES, Refusal } from "#core";
import { typedOrigin } from "../http/host.ts";
import { toProblem } from "../http/problem.ts";
import { devicePages } from "./device.ts";
import { federatedSignInPages } from "./federated-sign-in.ts";
import { invitationPages } from "./invitation.ts";
import { messagePage, PAGE_HEADERS, sendPage } from "./layout.ts";
import type { PageOptions } from "./options.ts";
import { resetPages } from "./reset.ts";
import { signInPages } from "./sign-in.ts";

/** The plain HTML forms that a person meets before they hold a token. They work without JavaScript. */
export async function pages(app: FastifyInstance, options: PageOptions): Promise<void> {
  const { origin, audiences } = options.services;
  await app.register(formbody, { bodyLimit: MAX_FORM_BODY_BYTES });
  app.addHook("onRequest", async (request, reply) => {
    reply.headers(PAGE_HEADERS);
    const from = request.headers.origin;
    if (
      request.method === "POST" &&
      from &&
      ![origin, audiences.passkeyOrigin, typedOrigin(request, origin)].includes(from)
    ) {
      throw new Refusal("policy_denied", "This form was sent from another site.");
    }
  });
  app.setErrorHandler((error, request, reply) =>
    sendPage(reply, messagePage("That did not work", toProblem(error, request, reply).detail)),
  );
  signInPages(app, options);
  federatedSignInPages(app, options);
  invitationPages(app, options);
  resetPages(app, options);
  devicePages(app, options);
}
