import { isId } from "#core";
import { type Exchange, Refused, type Server } from "./exchange.ts";
import { NO_MEMBER } from "./file/variables.ts";
import type { Log } from "./log.ts";
import { type Message, readMessage } from "./message.ts";

export interface Offered {
  kind: "mcp" | "openapi";
  server: Server;
}

function messageIn({ request: { method, path, text, base64, spec } }: Exchange): Message | undefined {
  if (path !== "" || spec || !["GET", "POST", "DELETE"].includes(method))
    throw new Refused("The server speaks MCP, and the request does not.");
  if (method !== "POST") return undefined;
  const message = readMessage(text ?? Buffer.from(base64 ?? "", "base64").toString());
  if (!message) throw new Refused("The request is not one JSON-RPC message.");
  return message;
}

/** Checks what all of the gateway's requests have in common, and hands each to the server that it names. */
export class Dispatch {
  /** While it is set, only what a running call may need is taken: an answer to its question, or its cancellation. */
  isDraining = false;

  constructor(
    private readonly offered: Map<string, Offered>,
    private readonly log: Log,
  ) {}

  async take(exchange: Exchange): Promise<void> {
    const { server: name, member } = exchange.request;
    try {
      const offered = this.offered.get(name);
      if (!offered) throw new Refused("The connector's file has no such server.");
      if (member !== undefined && (!isId(member) || member === NO_MEMBER))
        throw new Refused("The member's id is not a UUID.");
      const message = offered.kind === "mcp" ? messageIn(exchange) : undefined;
      const isForRunningCall = message && (!message.method || message.id === undefined);
      if (this.isDraining && !isForRunningCall) return exchange.refuse("The connector is stopping. Try again.", true);
      await offered.server.handle(exchange, message);
    } catch (error) {
      if (error instanceof Refused) return exchange.refuse(error.message);
      this.log(`${name}: a request failed. ${(error as Error).message}`);
      exchange.cut();
    }
  }
}
