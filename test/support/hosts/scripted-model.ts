import { EventEmitter, on, once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

function stream(response, events) {
  response.writeHead(200, { "content-type": "text/event-stream" });
  response.end(events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join(""));
}

/** A model's vendor on loopback, whose model the test plays. Each step gives what the host then showed the model. */
export async function startScriptedModel(dialect) {
  const asked = new EventEmitter();
  const turns = on(asked, "turn");
  const server = createServer(async (request, response) => {
    if (request.method !== "POST") return response.writeHead(404).end();
    const body = JSON.parse(await text(request));
    // Hosts also ask for such things as a title.
    if (dialect.isTurn(body)) asked.emit("turn", { body, response });
    else stream(response, dialect.say("Filing"));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");

  let turn;
  async function next(events?) {
    if (events) stream(turn.response, events);
    [turn] = (await turns.next()).value;
    return turn.body;
  }
  const { port } = server.address();
  return {
    port,
    url: `http://127.0.0.1:${port}`,
    /** Waits for the conversation to begin, and gives the gateway's tools by name. It fails if the host `ended` first. */
    async begin(ended: Promise<unknown>) {
      ended.then(
        (code) => asked.listenerCount("error") && asked.emit("error", new Error(`The host ended with ${code}`)),
      );
      const first = await next();
      return dialect.tools(dialect.findTools ? await next(dialect.findTools()) : first);
    },
    call: async (name: string, input): Promise<string> => dialect.result(await next(dialect.call(name, input))),
    say: (words: string) => stream(turn.response, dialect.say(words)),
    stop: () => void server.close().closeAllConnections(),
  };
}
