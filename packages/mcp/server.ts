import {
  ProtocolError,
  ProtocolErrorCode,
  ResourceNotFoundError,
  Server,
  type ServerContext,
} from "@modelcontextprotocol/server";
import type { BaseLogger } from "pino";
import { DEFAULT_PAGE_ITEMS, type Page, type Principal, pageThrough, Refusal } from "#core";
import { ApprovalRequired, type Catalog, type Invoker } from "#invoke";
import { INSTRUCTIONS, SERVER_INFO } from "./about.ts";
import { offerReviewLink } from "./elicitation.ts";
import type { Session } from "./session.ts";
import { refusalResult, resultOf, toolOf } from "./tools.ts";

export interface Caller {
  principal: Principal;
  log: Pick<BaseLogger, "error">;
}

const LIST_HINT = { ttlMs: 60_000, cacheScope: "private" } as const;
const FRESH_HINT = { ttlMs: 0, cacheScope: "private" } as const;
const IMMUTABLE_HINT = { ttlMs: 3_600_000, cacheScope: "private" } as const;

const OPTIONS = {
  instructions: INSTRUCTIONS,
  capabilities: {
    tools: { listChanged: true },
    prompts: {},
    resources: { subscribe: true, listChanged: true },
    completions: {},
  },
  cacheHints: {
    "server/discover": LIST_HINT,
    "tools/list": LIST_HINT,
    "prompts/list": LIST_HINT,
    "resources/templates/list": LIST_HINT,
    "resources/list": FRESH_HINT,
    "resources/read": FRESH_HINT,
  },
};

const next = ({ nextCursor }: Page<unknown>): { nextCursor?: string } => (nextCursor ? { nextCursor } : {});

/** The SDK's low-level server for one request. It holds no state, and is cheap to make. */
export function serverFor(
  catalog: Catalog,
  invoker: Invoker,
  { principal: by, log }: Caller,
  /** A 2025-era host has one, and a later host none. */
  session?: Session,
): Server {
  const server = new Server(SERVER_INFO, OPTIONS);

  /** The SDK would put any error's message on the wire. */
  const guarded =
    <R, T>(handle: (request: R, context: ServerContext) => T | Promise<T>) =>
    async (request: R, context: ServerContext): Promise<T> => {
      try {
        return await handle(request, context);
      } catch (err) {
        if (err instanceof ProtocolError) throw err;
        if (err instanceof Refusal)
          throw new ProtocolError(ProtocolErrorCode.InvalidParams, err.message, { code: err.code });
        log.error({ err }, "an MCP request failed");
        throw new ProtocolError(
          ProtocolErrorCode.InternalError,
          "Countersign could not finish this request. Try again.",
        );
      }
    };
  const paged = <T>(name: string, all: readonly T[], cursor: string | undefined): Page<T> =>
    pageThrough(`${by.tenantId}/${name}`, all, { cursor, limit: DEFAULT_PAGE_ITEMS });

  server.setRequestHandler(
    "tools/list",
    guarded(({ params }) => {
      const commands = catalog.commandsFor(by).filter(({ permission }) => permission !== "administer");
      const page = paged("tools", commands, params?.cursor);
      return { tools: page.items.map(toolOf), ...next(page) };
    }),
  );

  server.setRequestHandler(
    "tools/call",
    guarded(async ({ params }, context) => {
      const command = catalog.command(params.name);
      if (!command || command.permission === "administer")
        throw new Refusal("not_found", "There is no such tool. List the tools again.");
      try {
        return resultOf(await invoker.invoke(by, params.name, params.arguments));
      } catch (error) {
        if (error instanceof ApprovalRequired) return offerReviewLink(error, context, session) ?? refusalResult(error);
        if (error instanceof Refusal) return refusalResult(error);
        throw error;
      }
    }),
  );

  server.setRequestHandler(
    "resources/list",
    guarded(async ({ params }) => {
      const page = await catalog.listResources(by, params?.cursor);
      return { resources: page.items, ...next(page) };
    }),
  );

  server.setRequestHandler(
    "resources/templates/list",
    guarded(({ params }) => {
      const page = paged(
        "templates",
        catalog.families.filter(({ uriTemplate }) => uriTemplate.includes("{")),
        params?.cursor,
      );
      const resourceTemplates = page.items.map(({ uriTemplate, name, title, description }) => ({
        uriTemplate,
        name,
        title,
        description,
      }));
      return { resourceTemplates, ...next(page) };
    }),
  );

  server.setRequestHandler(
    "resources/read",
    guarded(async ({ params: { uri } }) => {
      const { mimeType, text, provenance, immutable } = await catalog.readResource(by, uri).catch((error) => {
        throw error instanceof Refusal && error.code === "not_found"
          ? new ResourceNotFoundError(uri, error.message)
          : error;
      });
      const contents = [{ uri, mimeType, text, _meta: { "countersign/provenance": provenance } }];
      return { contents, ...(immutable && !session && IMMUTABLE_HINT) };
    }),
  );

  server.setRequestHandler(
    "prompts/list",
    guarded(({ params }) => {
      const page = paged("prompts", catalog.prompts, params?.cursor);
      const prompts = page.items.map((prompt) => ({
        name: prompt.name,
        title: prompt.title,
        description: prompt.description,
        arguments: prompt.arguments.map(({ name, description, required }) => ({ name, description, required })),
      }));
      return { prompts, ...next(page) };
    }),
  );

  server.setRequestHandler(
    "prompts/get",
    guarded(async ({ params }) => {
      const { text, links } = await catalog.getPrompt(by, params.name, params.arguments ?? {});
      const contents = [
        { type: "text" as const, text },
        ...links.map((link) => ({ type: "resource_link" as const, ...link })),
      ];
      return {
        description: catalog.prompt(params.name).title,
        messages: contents.map((content) => ({ role: "user" as const, content })),
      };
    }),
  );

  server.setRequestHandler(
    "completion/complete",
    guarded(async ({ params: { ref, argument } }) => {
      const values =
        ref.type === "ref/prompt"
          ? catalog.completeArgument(ref.name, argument.name, argument.value)
          : await catalog.completeUri(by, ref.uri, argument.value);
      return { completion: { values } };
    }),
  );

  if (session) {
    // Hosts list what was never advertised, and some drop a server that answers with an error.
    server.fallbackRequestHandler = async ({ method }) => {
      if (method === "tasks/list") return { tasks: [] };
      throw new ProtocolError(ProtocolErrorCode.MethodNotFound, "Method not found");
    };
    server.setRequestHandler(
      "resources/subscribe",
      guarded(async ({ params: { uri } }) => {
        if (!(await catalog.mayWatch(by, uri)))
          throw new ResourceNotFoundError(uri, "There is no such resource, or it is not yours to read.");
        await session.subscribe(uri);
        return {};
      }),
    );
    server.setRequestHandler(
      "resources/unsubscribe",
      guarded(async ({ params: { uri } }) => {
        await session.unsubscribe(uri);
        return {};
      }),
    );
  }

  return server;
}
