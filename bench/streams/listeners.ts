import { once } from "node:events";
import { connect, type Socket } from "node:net";
import { setTimeout as delay } from "node:timers/promises";
import { onTestFinished } from "vitest";
import { modernRequest } from "../../test/support/members/hosts.ts";
import { URI } from "../calls.ts";

const OPENING_AT_ONCE = 50;
const PATIENCE_MS = 10_000;

/** Many `subscriptions/listen` streams on bare sockets, since a client library would be slower than the servers. */
export class Listeners {
  readonly #streams: { socket: Socket; heardAt: number[] }[] = [];
  #heard = 0;

  async open(places: { url: string; token: string }[]): Promise<void> {
    onTestFinished(() => this.close());
    const waiting = [...places.entries()];
    const opening = async (): Promise<void> => {
      for (let next = waiting.pop(); next; next = waiting.pop()) await this.#open(next[0], next[1]);
    };
    await Promise.all(Array.from({ length: OPENING_AT_ONCE }, opening));
  }

  /** From just before the change is asked for, how long each stream took to hear of it. */
  async time(change: () => Promise<unknown>): Promise<{ latencies: number[]; lost: number }> {
    for (const { heardAt } of this.#streams) heardAt.length = 0;
    this.#heard = 0;
    const start = performance.now();
    await change();
    while (this.#heard < this.#streams.length && performance.now() < start + PATIENCE_MS) await delay(20);
    await delay(300);
    if (this.#streams.some(({ heardAt }) => heardAt.length > 1)) throw new Error("A stream heard of a change twice");
    const latencies = this.#streams.flatMap(({ heardAt }) => heardAt.map((at) => at - start));
    return { latencies, lost: this.#streams.length - latencies.length };
  }

  close(): void {
    for (const { socket } of this.#streams.splice(0)) socket.destroy();
  }

  async #open(id: number, { url, token }): Promise<void> {
    const { host, hostname, port, pathname } = new URL(url);
    const request = modernRequest("subscriptions/listen", { notifications: { resourceSubscriptions: [URI] } });
    const body = JSON.stringify({ ...JSON.parse(request.body), id });
    const headers = { ...request.headers, host, authorization: `Bearer ${token}`, "content-length": body.length };
    const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}\r\n`);
    const socket = connect(Number(port), hostname).setEncoding("latin1");
    const stream = { socket, heardAt: [] };
    this.#streams.push(stream);
    socket.write(`POST ${pathname} HTTP/1.1\r\n${lines.join("")}\r\n${body}`);
    for (let text = ""; !text.includes("subscriptions/acknowledged"); ) {
      text += (await once(socket, "data"))[0];
      if (!text.startsWith("HTTP/1.1 200")) throw new Error(`A stream was refused: ${text}`);
    }
    // An event is one small write, so on loopback it arrives whole. One that did not would count as lost.
    socket.on("data", (text: string) => {
      for (const [, data] of text.matchAll(/^data: (.*)$/gm)) {
        const { method, params } = JSON.parse(data);
        const isOurs = params?.uri === URI && params._meta["io.modelcontextprotocol/subscriptionId"] === id;
        if (method !== "notifications/resources/updated" || !isOurs) continue;
        stream.heardAt.push(performance.now());
        this.#heard += 1;
      }
    });
  }
}
