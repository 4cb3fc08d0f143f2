import {
  type CompleteResult,
  type GetPromptResult,
  ProtocolError,
  ProtocolErrorCode,
  ResourceNotFoundError,
  Server,
} from "@modelcontextprotocol/server";
import { DEFAULT_PAGE_ITEMS, type Page, pageThrough } from "#core";
import { INSTRUCTIONS, SERVER_INFO } from "./about.ts";
import { requestDeclaresApps } from "./apps.ts";
import { type Caller, FRESH_HINT, handleCall, handleRead, refuse, relaying, type ServerParts } from "./handlers.ts";
import { serveTasks, TASKS_CAPABILITY } from "./tasks/methods.ts";
import { listTools } from "./toolbox.ts";

const LIST_HINT = { ttlMs: 60_000, cacheScope: "private" } as const;

const OPTIONS = {
  instructions: INSTRUCTIONS,
  capabilities: {
    tools: { listChanged: true },
    prompts: { listChanged: true },
    resources: { subscribe: true, listChanged: true },
    completions: {},
    logging: {},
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

const MODERN_OPTIONS = { ...OPTIONS, capabilities: { ...OPTIONS.capabilities, ...TASKS_CAPABILITY } };

const next = ({ nextCursor }: Page<unknown>): { nextCursor?: string } => (nextCursor ? { nextCursor } : {});

/** The SDK's low-level server for one request. It holds no state, and is cheap to make. */
export function serverFor(parts: ServerParts, caller: Caller): Server {
  const { catalog, meter, tasks } = parts;
  const { principal: by, legacy } = caller;
  const server = new Server(SERVER_INFO, legacy ? OPTIONS : MODERN_OPTIONS);
  if (!legacy) serveTasks(server, tasks, by, (err) => refuse(caller, err));

  const guarded =
    <R, T>(handle: (request: R) => Promise<T>) =>
    (request: R): Promise<T> =>
      handle(request).catch((err: unknown) => refuse(caller, err));
  const paged = <T>(name: string, all: readonly T[], cursor: string | undefined): Page<T> =>
    pageThrough(`${by.tenantId}/${name}`, all, { cursor, limit: DEFAULT_PAGE_ITEMS });

  server.setRequestHandler("tools/list", ({ params }, { mcpReq }) => {
    const runsApps = legacy ? legacy.session.runsApps : requestDeclaresApps(mcpReq.envelope);
    return listTools(catalog, by, params?.cursor, runsApps).catch((err: unknown) => refuse(caller, err));
  });

  server.setRequestHandler("tools/call", ({ params }, context) => handleCall(parts, caller, params, context));

  server.setRequestHandler(
    "resources/list",
    guarded(async ({ params }) => {
      const page = await catalog.listResources(by, params?.cursor);
      return { resources: page.items, ...next(page) };
    }),
  );

  server.setRequestHandler(
    "resources/templates/list",
    guarded(async ({ params }) => {
      const page = paged("templates", await catalog.templates(by), params?.cursor);
      return { resourceTemplates: page.items, ...next(page) };
    }),
  );

  server.setRequestHandler("resources/read", ({ params }, context) => handleRead(parts, caller, params, context));

  server.setRequestHandler(
    "prompts/list",
    guarded(async ({ params }) => {
      const offered = await catalog.prompts(by);
      const page = paged("prompts", offered, params?.cursor);
      if (!params?.cursor) meter.listed(by, offered);
      return { prompts: page.items, ...next(page) };
    }),
  );

  server.setRequestHandler("prompts/get", ({ params }, context) =>
    relaying(caller, context, params.name, async (channel): Promise<GetPromptResult> => {
      const prompt = await catalog.promptMessages(by, params.name, params.arguments ?? {}, channel);
      meter.served(by, "gets", params.name, await catalog.prompts(by));
      if ("relayed" in prompt) return prompt.relayed as GetPromptResult;
      const { title, text, links } = prompt.own;
      const contents = [
        { type: "text" as const, text },
        ...links.map((link) => ({ type: "resource_link" as const, ...link })),
      ];
      return { description: title, messages: contents.map((content) => ({ role: "user" as const, content })) };
    }),
  );

  server.setRequestHandler(
    "completion/complete",
    guarded(
      async ({ params: { ref, argument, context } }) =>
        (await catalog.complete(by, { ref, argument, context })) as CompleteResult,
    ),
  );

  if (legacy) {
    const { session, resubscribed } = legacy;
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
        await resubscribed();
        return {};
      }),
    );
    server.setRequestHandler(
      "resources/unsubscribe",
      guarded(async ({ params: { uri } }) => {
        await session.unsubscribe(uri);
        await resubscribed();
        return {};
      }),
    );
    server.setRequestHandler(
      "logging/setLevel",
      guarded(async ({ params: { level } }) => {
        await session.setLogLevel(level);
        return {};
      }),
    );
  }

  return server;
}
