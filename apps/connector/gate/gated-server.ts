import { APPROVAL_HEADER } from "#api";
import { toolCallDigest } from "#core";
import { type Exchange, Refused, type Server } from "../exchange.ts";
import type { Entry } from "../file/read.ts";
import type { Log } from "../log.ts";
import { type Message, writeMessage } from "../message.ts";
import { Spent } from "./spent.ts";
import type { Statements } from "./statements.ts";
import { TurnedAway, toolNames } from "./tool-names.ts";

const LISTING_KEPT_MS = 60_000;

/** MCP's methods that call no tool. A server may have others that do, or may read a method's name loosely. */
const HARMLESS =
  /^(initialize|ping|server\/discover|(tools|prompts|resources|resources\/templates)\/list|prompts\/get|resources\/(read|subscribe|unsubscribe)|completion\/complete|logging\/setLevel|subscriptions\/listen|tasks\/(get|update|cancel)|notifications\/(initialized|cancelled))$/;

/** Stands before an MCP server, and lets a tool under `approvedOnly` run only as it was approved, and once. */
export class GatedServer implements Server {
  readonly #spent = new Spent();
  #listing: { names: Set<unknown>; until: number } | undefined;

  constructor(
    private readonly entry: Pick<Entry, "name" | "approvedOnly">,
    private readonly server: Server,
    private readonly statements: Statements,
    private readonly log: Log,
  ) {}

  async handle(exchange: Exchange, message?: Message): Promise<void> {
    if (message?.method === undefined || HARMLESS.test(message.method)) return this.server.handle(exchange, message);
    const { id, method, params: { name, arguments: input, _meta, inputResponses, requestState } = {} } = message;
    if (method !== "tools/call" || id === undefined || typeof name !== "string")
      throw new Refused("The connector does not pass that request to a server with approvedOnly.");
    // Built anew, because a server that ignores the case of keys would read a `Name` as the name.
    const call = { id, method, params: { name, arguments: input, _meta, inputResponses, requestState } };
    const jwt = exchange.header(APPROVAL_HEADER);
    try {
      const why = await this.#whyGated(exchange, call, name);
      if (why && !jwt) throw new Refused(`The connector refused the call, which has no approval. ${why}`);
      if (why && jwt) await this.#spend(exchange, call, name, jwt);
    } catch (error) {
      if (error instanceof TurnedAway) return exchange.status(error.status);
      this.log(`${this.entry.name}: ${name}: ${(error as Error).message}`);
      throw error;
    }
    if (!exchange.isOver) await this.server.handle(exchange, call);
  }

  /** A name that the server lacks may be a misspelling of any tool, so then all of them need an approval. */
  async #whyGated(exchange: Exchange, call: Message, tool: string): Promise<string | undefined> {
    const { approvedOnly } = this.entry;
    if (approvedOnly.includes(tool)) return "Its file lists the tool under approvedOnly.";
    const kept = this.#listing && this.#listing.until > Date.now() ? this.#listing.names : undefined;
    if (kept?.has(tool)) return undefined;
    const names = await toolNames(this.server, exchange, call);
    const lacking = approvedOnly.filter((name) => !names.has(name));
    this.#listing = lacking.length > 0 ? undefined : { names, until: Date.now() + LISTING_KEPT_MS };
    if (lacking.length > 0)
      return `Every tool needs one while approvedOnly names a tool that the server lacks: ${lacking.join(", ")}.`;
    return names.has(tool) ? undefined : "The server does not list the tool, which may be another name of a gated one.";
  }

  async #spend(exchange: Exchange, call: Message, tool: string, jwt: string): Promise<void> {
    const input = toolCallDigest(writeMessage(call));
    const { name: server } = this.entry;
    const statement = await this.statements.check(jwt, { server, member: exchange.request.member, tool, input });
    if (exchange.isOver) return;
    const { answered, undo } = this.#spent.spend(statement, call.params ?? {});
    exchange.onUnsent = undo;
    exchange.onMessage = ({ id, method, result }) => {
      if (!method && id === call.id) answered(result);
    };
    const approvers = statement.approvers.map(({ id, email }) => email ?? id).join(", ");
    this.log(`${server}: ${tool}: request ${statement.request} was approved by ${approvers}.`);
  }
}
