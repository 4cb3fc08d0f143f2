import { isUtf8 } from "node:buffer";
import type { Readable } from "node:stream";
import type { ConnectorPlace } from "#api";
import type { ConnectorLinks } from "#connectors";
import { OutboundError, type RawResponse, type TextRequest } from "#outbound";
import type { Provider } from "./record.ts";

const SPEC_MARK = "#spec";
const WITHOUT_BODY = [204, 205, 304];

/** Stands for the OpenAPI description that a connector's file names for a server. */
export const specUrlAt = (destination: string): string => destination + SPEC_MARK;

export interface Sending extends Omit<TextRequest, "body"> {
  content?: string | Uint8Array | undefined;
  /** Called with the instance that will get the request, while its headers can still change. */
  chosen?: ((instance: string) => Promise<void>) | undefined;
  preferred?: string | undefined;
}

function framed(content: Sending["content"]): { text?: string; base64?: string } {
  if (!content) return {};
  if (typeof content === "string") return { text: content };
  const bytes = Buffer.from(content);
  return isUtf8(bytes) ? { text: bytes.toString() } : { base64: bytes.toString("base64") };
}

/** `Readable.toWeb` of Node 20 can throw where nothing catches it, if data comes just after a cancellation. */
function webStreamOf(body: Readable): ReadableStream<Uint8Array> {
  const chunks = body[Symbol.asyncIterator]();
  return new ReadableStream({
    async pull(controller) {
      const { done, value } = await chunks.next();
      if (done) controller.close();
      else controller.enqueue(value);
    },
    cancel: () => void body.destroy(),
  });
}

/** What `Outbound` is to a provider with a URL: it carries requests to one server of a connector, and nowhere else. */
export class ThroughConnector {
  constructor(
    private readonly links: ConnectorLinks,
    private readonly provider: Pick<Provider, "tenantId" | "kind" | "url">,
    private readonly place: ConnectorPlace,
    private readonly member: string | undefined,
  ) {}

  async request(url: URL, { method, headers, content, signal, chosen, preferred }: Sending): Promise<RawResponse> {
    const { tenantId, kind, url: home } = this.provider;
    const { connector, server } = this.place;
    const below = url.href.startsWith(home) ? url.href.slice(home.length) : undefined;
    const spec = below === SPEC_MARK;
    if (below === undefined || !(spec || below === "" || (kind === "openapi" && /^[/?]/.test(below))))
      throw new OutboundError("It pointed to another address, which is not followed through a connector.");
    const request = {
      ...{ server, member: this.member, method, path: spec ? "" : below, ...(spec && { spec }) },
      ...{ headers, ...framed(content) },
    };
    return this.links.request({ tenantId, connector, kind, request, signal, chosen, preferred });
  }

  async open(url: URL, sending: Sending): Promise<Response> {
    const { statusCode: status, headers, body } = await this.request(url, sending);
    const lines = Object.entries(headers).flatMap(([name, values]) =>
      [values ?? []].flat().map((value): [string, string] => [name, value]),
    );
    const isEmpty = sending.method === "HEAD" || WITHOUT_BODY.includes(status);
    if (isEmpty) body.destroy();
    try {
      return new Response(isEmpty ? null : webStreamOf(body), { status, headers: lines });
    } catch {
      body.destroy();
      throw new OutboundError("Its answer had a header that HTTP does not allow.", true);
    }
  }
}
