import { type LookupAddress, type LookupOptions, lookup } from "node:dns";
import { isIP, type LookupFunction } from "node:net";
import { buildConnector } from "undici";
import { classifyAddress } from "./addresses.ts";
import { OutboundError } from "./error.ts";
import { openTunnel, type Proxies, proxyFor } from "./proxy.ts";

export type Resolver = (
  name: string,
  options: LookupOptions & { all: true },
  done: (error: NodeJS.ErrnoException | null, found: LookupAddress[]) => void,
) => void;

// RFC 6761, 6762 and 8375, ICANN's `.internal`, and what a search domain would complete.
const PRIVATE_NAME = /^[^.]*\.?$|\.(localhost|localdomain|local|internal|home\.arpa|svc)\.?$/i;

/** Checks each address as it is connected to, so a name cannot resolve one way for a check and another for use. */
export function guardedConnector(
  allowed: readonly string[],
  proxies: Proxies,
  resolve: Resolver = lookup,
): buildConnector.connector {
  function refusal(address: string, secure: boolean): OutboundError | undefined {
    const kind = classifyAddress(address, allowed);
    if (kind === "forbidden")
      return new OutboundError("The address is private. An operator can list it in OUTBOUND_ALLOW.");
    return kind === "public" && !secure ? new OutboundError("A public address needs https.") : undefined;
  }
  const checkedLookup =
    (secure: boolean): LookupFunction =>
    (hostname, options, done) =>
      resolve(hostname, { ...options, all: true }, (error, found) => {
        if (error) return done(error, []);
        const refusals = found.map(({ address }) => refusal(address, secure));
        const usable = found.filter((_, index) => !refusals[index]);
        if (!usable[0]) return done(refusals[0] ?? new OutboundError("The name has no address."), []);
        return options.all ? done(null, usable) : done(null, usable[0].address, usable[0].family);
      });

  /**
   * What a proxy is asked to connect to. It gets a name only with TLS, whose certificate must then prove that name, and
   * only if no address that we know for the name is forbidden. Otherwise it gets an address that has been checked.
   */
  async function targetOf(host: string, secure: boolean): Promise<string> {
    if (isIP(host)) return host;
    const found = await new Promise<LookupAddress[]>((done) =>
      resolve(host, { all: true }, (error, all) => done(error ? [] : all)),
    );
    const usable = found.filter(({ address }) => !refusal(address, secure));
    if (secure && usable.length === found.length && (usable[0] || !PRIVATE_NAME.test(host))) return host;
    if (usable[0]) return usable[0].address;
    if (found[0]) throw refusal(found[0].address, secure);
    throw new OutboundError("The name has no address. Only a public name with https is left to the outbound proxy.");
  }

  const [plain, tls] = [
    buildConnector({ lookup: checkedLookup(false) }),
    buildConnector({ lookup: checkedLookup(true) }),
  ];
  return (options, done) => {
    const { hostname, protocol } = options;
    const secure = protocol === "https:";
    const fail = (error: NodeJS.ErrnoException): void =>
      done(
        error instanceof OutboundError ? error : new OutboundError(`The request failed (${error.code ?? error.name}).`),
        null,
      );
    const connected: buildConnector.Callback = (...outcome) => (outcome[0] ? fail(outcome[0]) : done(...outcome));
    // An IP literal skips the lookup.
    const refused = isIP(hostname) ? refusal(hostname, secure) : undefined;
    if (refused) return fail(refused);
    const port = Number(options.port) || (secure ? 443 : 80);
    const proxy = proxyFor(proxies, secure, hostname, port);
    if (!proxy) return void (secure ? tls : plain)(options, connected);
    targetOf(hostname, secure)
      .then((target) => openTunnel(proxy, target, port))
      .then((httpSocket) => (secure ? tls({ ...options, httpSocket }, connected) : done(null, httpSocket)))
      .catch(fail);
  };
}
