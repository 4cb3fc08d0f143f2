import { Webhook } from "standardwebhooks";
import { startReceiver } from "./receiver.ts";

const HEADER = { name: "Authorization", value: "Splunk 0b7c1d52-stand-in" };

/**
 * A SIEM that takes only what is signed and has its header. While it is down it cuts every connection.
 * `connect(admin)` makes it the tenant's. Under dual control, send `settings` yourself and assign `secret`.
 */
export async function startSiem() {
  const receiver = await startReceiver(({ headers, body }, response) => {
    if (siem.isDown) return response.destroy();
    if (Buffer.byteLength(body) > siem.maxBytes) return response.writeHead(413).end();
    try {
      new Webhook(siem.secret).verify(body, headers, { jsonParse: false });
    } catch {
      return response.writeHead(401).end();
    }
    if (headers.authorization !== HEADER.value) return response.writeHead(403).end();
    const isLines = headers["content-type"] === "application/x-ndjson";
    siem.events.push(...JSON.parse(isLines ? `[${body.trimEnd().replaceAll("\n", ",")}]` : body));
    response.writeHead(202).end();
  });
  const once = (type: string) => [
    ...new Map(siem.events.filter((e) => e.type === type).map((e) => [e.id, e])).values(),
  ];
  const siem = {
    settings: { url: `${receiver.url}/intake?channel=c0ffee`, header: HEADER },
    secret: undefined,
    isDown: false,
    maxBytes: Infinity,
    /** All that it took, repeats included. */
    events: [],
    /** Each once, as `GET /calls` and `GET /ledger` give them. */
    calls: () => once("call").map(({ call }) => call),
    entries: () => once("ledger").map(({ entry }) => entry),
    requests: receiver.requests,
    async connect(admin, more = {}) {
      const { status, body } = await admin.api("PUT", "/siem", { ...siem.settings, ...more });
      if (status !== 200) throw new Error(`PUT /siem gave ${status}: ${JSON.stringify(body)}`);
      siem.secret = body.secret ?? siem.secret;
    },
    stop: receiver.stop,
  };
  return siem;
}
