import formbody from "@fastify/formbody";
import type { FastifyInstance } from "fastify";
import { MAX_FORM_BODY_BYTES, Refusal } from "#core";
import { SignInEnded, TENANT_SLUG } from "#identity";
import { typedOrigin } from "../http/host.ts";
import { toProblem } from "../http/problem.ts";
import { recogniseBrowsers } from "./browser.ts";
import { devicePages } from "./device.ts";
import { sendEndedPage } from "./ended.ts";
import { federatedSignInPages } from "./federated-sign-in.ts";
import { invitationPages } from "./invitation.ts";
import { messagePage, PAGE_HEADERS, sendPage } from "./layout.ts";
import type { PageOptions } from "./options.ts";
import { Repeats } from "./repeats.ts";
import { resetPages } from "./reset.ts";
import { signInPages } from "./sign-in.ts";
import { signOutRoutes } from "./sign-out.ts";

/** The plain HTML forms that a person meets before they hold a token. They work without JavaScript. */
export async function pages(app: FastifyInstance, given: Omit<PageOptions, "repeats">): Promise<void> {
  const { services, authorization } = given;
  const { origin, audiences } = services;
  const options: PageOptions = { services, authorization, repeats: new Repeats(services, authorization) };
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
  recogniseBrowsers(app, origin);
  app.setErrorHandler((error, request, reply) => {
    if (error instanceof SignInEnded) return sendEndedPage(authorization, request, reply);
    const { tenant = "" } = request.params as { tenant?: string };
    const slug = TENANT_SLUG.test(tenant) ? tenant : undefined;
    return sendPage(reply, messagePage("That did not work", toProblem(error, request, reply).detail, slug));
  });
  signInPages(app, options);
  signOutRoutes(app, options);
  federatedSignInPages(app, options);
  invitationPages(app, options);
  resetPages(app, options);
  devicePages(app, options);
}
