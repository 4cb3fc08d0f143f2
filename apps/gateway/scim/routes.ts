import type { FastifyInstance, FastifyRequest, HTTPMethods } from "fastify";
import type { Route, RouteRequest } from "#api";
import { isId, parseInput, Refusal } from "#core";
import { authenticateScim } from "#identity";
import {
  listResponse,
  listScimGroups,
  listScimUsers,
  locationOf,
  type Resource,
  readScimGroup,
  readScimUser,
  resourceTypes,
  SCIM_COMMANDS,
  ScimQuery,
  schemas,
  scimBaseUrl,
  scimError,
  serviceProviderConfig,
  shown,
} from "#teams";
import { parseJsonBodies } from "../http/json-body.ts";
import { toProblem } from "../http/problem.ts";
import type { Limits } from "../limits/index.ts";
import type { Services } from "../services.ts";

export const SCIM_PREFIX = "/t/:tenant/scim/v2";

const MEDIA_TYPE = "application/scim+json";

const paramsOf = ({ params }: FastifyRequest): { tenant: string; id?: string } => params as { tenant: string };

/** SCIM 2.0 (RFC 7644), for a tenant's directory. Every route needs one of that tenant's SCIM tokens. */
export async function scimRoutes(
  app: FastifyInstance,
  { services, limits }: { services: Services; limits: Limits },
): Promise<void> {
  const { origin, ledger, invoker } = services;
  const baseUrlOf = ({ principal }: FastifyRequest): string => scimBaseUrl(origin, principal.tenantSlug);
  const queryOf = ({ query }: FastifyRequest): ScimQuery => parseInput(ScimQuery, query);

  parseJsonBodies(app, ["application/json", MEDIA_TYPE]);
  app.addHook("onRequest", async (request, reply) => {
    reply.type(MEDIA_TYPE).header("cache-control", "no-store");
    const token = /^Bearer +(\S+)$/i.exec(request.headers.authorization ?? "")?.[1] ?? "";
    request.principal = await authenticateScim(services, paramsOf(request).tenant, token);
    await limits.rates.countDirectory(request.principal);
  });
  app.setErrorHandler((error, request, reply) => {
    const { status, detail, details } = toProblem(error, request, reply);
    if (status === 401) reply.header("www-authenticate", "Bearer");
    return reply.type(MEDIA_TYPE).send(scimError(status, detail, details?.scimType));
  });
  app.setNotFoundHandler(() => Promise.reject(new Refusal("not_found", "There is no such SCIM endpoint.")));

  app.get("/ServiceProviderConfig", async (request) => serviceProviderConfig(baseUrlOf(request)));
  for (const [path, all] of Object.entries({ ResourceTypes: resourceTypes, Schemas: schemas })) {
    app.get(`/${path}`, async (request) => listResponse(all(baseUrlOf(request))));
    app.get(`/${path}/:id`, async (request) => {
      const one = all(baseUrlOf(request)).find(({ id }) => id === paramsOf(request).id);
      if (!one) throw new Refusal("not_found", `There is no such item of ${path}.`);
      return one;
    });
  }

  const reads = {
    Users: { list: listScimUsers, read: readScimUser },
    Groups: { list: listScimGroups, read: readScimGroup },
  };
  for (const [path, { list, read }] of Object.entries(reads)) {
    app.get(`/${path}`, async (request) => {
      const query = queryOf(request);
      const { resources, total } = await ledger.read(request.principal.tenantId, (tx) => list(tx, query));
      const items = resources.map((resource) => shown(resource, baseUrlOf(request), query));
      return listResponse(items, total, query.startIndex);
    });
    app.get(`/${path}/:id`, async (request) => {
      const resource = await ledger.read(request.principal.tenantId, (tx) => read(tx, paramsOf(request).id ?? ""));
      return shown(resource, baseUrlOf(request), queryOf(request));
    });
  }

  for (const [route, command] of SCIM_COMMANDS) {
    const [method, url] = route.split(" ") as [HTTPMethods, string];
    // Entra wants no body after a change to a group, which could list thousands of members.
    const isSilent = method === "DELETE" || route === "PATCH /Groups/:id";
    app.route({
      method,
      url,
      config: { command, inexactNumbers: () => "round" },
      async handler(request, reply) {
        const [{ id }, query] = [paramsOf(request), queryOf(request)];
        if (id !== undefined && !isId(id)) throw new Refusal("not_found", "There is no such user or group.");
        const given = { params: id ? { id } : {}, body: request.body } as unknown as RouteRequest<Route>;
        const resource = (await invoker.invoke(request.principal, command, {}, { route: given })).output as Resource;
        if (isSilent) return reply.code(204).send();
        if (method === "POST") reply.code(201).header("location", locationOf(baseUrlOf(request), resource));
        return shown(resource, baseUrlOf(request), query);
      },
    });
  }
}
