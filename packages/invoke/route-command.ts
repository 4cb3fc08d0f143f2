import {
  type ChangeRoute,
  JsonObject,
  OPERATIONS,
  type Operation,
  type Parsed,
  type Route,
  type RouteRequest,
} from "#api";
import type { Command } from "#catalog";
import type { Json, Principal } from "#core";
import type { MemberWrite } from "#identity";
import { describeCommand } from "./define.ts";

/** How a route's command makes its change. */
export interface RouteSteps {
  write: MemberWrite;
  /** Runs a command of the catalog as the same member, for a change that dual control may hold back. */
  invoke(name: string, input: unknown): Promise<Json>;
}

export interface RouteHandler {
  /** Completes the sentence "Only an admin may …". */
  action: string;
  run(by: Principal, request: RouteRequest<Route>, steps: RouteSteps): Promise<unknown>;
}

const handlers = new WeakMap<Command, RouteHandler>();

/** For `invoke` alone: the package's entry file does not export it. */
export const routeHandlerOf = (command: Command): RouteHandler => handlers.get(command) as RouteHandler;

/**
 * The command behind one operation of the API, such as a decision or an upload. It is in no catalog, so no host, motion
 * or other route can name it. Its name, its input and who may run it are the operation's.
 */
export function routeCommand<R extends ChangeRoute>(
  route: R,
  action: string,
  run: (by: Principal, request: RouteRequest<R>, steps: RouteSteps) => Promise<Parsed<R, "output">> | Promise<void>,
): Command {
  const { command: name = "", summary, needs: permission = "read" }: Operation = OPERATIONS[route];
  const command = describeCommand("write", {
    name,
    title: summary,
    description: summary,
    permission,
    forHosts: false,
    input: JsonObject,
    output: JsonObject,
  });
  handlers.set(command, { action, run } as RouteHandler);
  return command;
}

/** The same for a route of another protocol than the API's, such as SCIM. That route's own guard says who may run it. */
export function protocolCommand(
  name: string,
  title: string,
  run: (params: Record<string, string>, body: unknown, write: MemberWrite) => Promise<unknown>,
): Command {
  const described = { name, title, description: title, input: JsonObject, output: JsonObject };
  const command = describeCommand("write", { ...described, permission: "read", forHosts: false });
  handlers.set(command, {
    action: `run ${name}`,
    run: (_by, { params, body }, { write }) => run(params ?? {}, body, write),
  });
  return command;
}
