import { randomUUID } from "node:crypto";
import Fastify, { type FastifyBaseLogger, type FastifyInstance, LogController } from "fastify";
import { MAX_JSON_BODY_BYTES, MAX_LABEL_CHARS, MAX_REQUEST_SECONDS, Refusal } from "#core";
import { loadAuthorizationServer } from "#identity";
import { api } from "./api/index.ts";
import { consoleRoutes } from "./console/index.ts";
import { bearerGuard } from "./http/bearer.ts";
import { clientDocumentRoutes } from "./http/client-documents.ts";
import { connectorLinkRoute } from "./http/connector-link.ts";
import { checkHost } from "./http/host.ts";
import { parseJsonBodies } from "./http/json-body.ts";
import { publicMotionRoutes } from "./http/motions.ts";
import { sendProblem } from "./http/problem.ts";
import { receiptKeyRoutes } from "./http/receipt-keys.ts";
import { openLimits } from "./limits/index.ts";
import { mcpRoutes } from "./mcp/routes.ts";
import { oauthRoutes } from "./oauth/routes.ts";
import { deviceCode, deviceConnected } from "./pages/device.ts";
import { pages } from "./pages/index.ts";
import { messagePage } from "./pages/layout.ts";
import { SCIM_PREFIX, scimRoutes } from "./scim/routes.ts";
import type { Services } from "./services.ts";
import type { Telemetry } from "./telemetry/telemetry.ts";

export async function buildApp(
  services: Services,
  isStopping: () => boolean,
  telemetry?: Telemetry,
): Promise<FastifyInstance> {
  const { config, db, keyring, audiences, outbound, relyingParty, tokens, log } = services;
  const app = Fastify({
    loggerInstance: log as FastifyBaseLogger,
    // A URL can hold an invitation's secret, so the hook below logs the route instead.
    logController: new LogController({ disableRequestLogging: true }),
    genReqId: () => randomUUID(),
    bodyLimit: MAX_JSON_BODY_BYTES,
    requestTimeout: MAX_REQUEST_SECONDS * 1000,
    trustProxy: config.TRUSTED_PROXIES.length > 0 && config.TRUSTED_PROXIES,
    return503OnClosing: false,
    // Hosts drop the token on a redirect, so a trailing slash is served as it is.
    routerOptions: { ignoreTrailingSlash: true, maxParamLength: MAX_LABEL_CHARS },
    frameworkErrors: sendProblem,
  });
  app.decorateRequest("principal");
  telemetry?.watch(app);
  app.addHook("onRequest", (request, reply, done) => {
    reply.header("x-request-id", request.id).header("x-content-type-options", "nosniff");
    done();
  });
  app.addHook("onResponse", ({ log, method, routeOptions }, { statusCode, elapsedTime }, done) => {
    log.info({ method, route: routeOptions.url, status: statusCode, ms: Math.round(elapsedTime) }, "request");
    done();
  });
  parseJsonBodies(app);
  app.setErrorHandler(sendProblem);
  app.setNotFoundHandler((request, reply) =>
    sendProblem(new Refusal("not_found", "There is nothing at this address."), request, reply),
  );

  app.get("/healthz", { logLevel: "warn" }, async () => ({ ok: true }));
  app.get("/readyz", { logLevel: "warn" }, async (_request, reply) => {
    if (isStopping()) return reply.code(503).send({ ok: false });
    await db.checkWritable();
    return { ok: true };
  });

  const views = { error: (message: string) => messagePage("Cannot sign in", message), deviceCode, deviceConnected };
  const { AuthorizationServer } = await loadAuthorizationServer();
  const authorization = new AuthorizationServer(
    { store: services, keyring, audiences, outbound, relyingParty, views },
    tokens,
    log,
  );
  const limits = openLimits(config, db.limits, log);
  app.addHook("onClose", async () => limits.close());
  const guard = bearerGuard(services, limits.rates);
  await app.register(async (hosted) => {
    hosted.addHook("onRequest", checkHost(services.origin));
    await hosted.register(oauthRoutes, { services, authorization });
    await hosted.register(receiptKeyRoutes, { services });
    await hosted.register(clientDocumentRoutes, { services });
    await hosted.register(publicMotionRoutes, { services });
    await hosted.register(connectorLinkRoute, { services });
    await hosted.register(pages, { services, authorization });
    await hosted.register(mcpRoutes, { services, guard, limits });
    await hosted.register(scimRoutes, { services, limits, prefix: SCIM_PREFIX });
    await hosted.register(api, { services, guard });
    await hosted.register(consoleRoutes);
  });
  return app;
}
