import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { createInterface } from "node:readline";
import { SIGN_IN_PAGE_SECONDS } from "#core";
import { Failure } from "../failure.ts";
import { tell } from "../terminal/print.ts";

/**
 * Waits for the end of one sign-in: the browser's visit to a loopback port (RFC 8252 §7.3) or, when the browser is on
 * another machine, the same URL pasted on standard input. `begin` gets the redirect URI once it is being served.
 */
export async function awaitRedirect(state: string, begin: (redirectUri: string) => void): Promise<URL> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const redirectUri = `http://127.0.0.1:${(server.address() as AddressInfo).port}/callback`;
  // Any web page can send the browser to this port. Only the sign-in that we started knows the state.
  const ours = (text: string): URL | undefined => {
    const url = URL.parse(text.trim(), redirectUri);
    return url?.searchParams.get("state") === state ? new URL(url.search, redirectUri) : undefined;
  };
  const pasted = createInterface({ input: process.stdin, terminal: false });
  let timer: NodeJS.Timeout | undefined;
  try {
    return await new Promise<URL>((resolve, reject) => {
      const giveUp = (): void => reject(new Failure("sign_in_failed", "Nobody finished the sign-in in time."));
      timer = setTimeout(giveUp, SIGN_IN_PAGE_SECONDS * 1000);
      server.on("request", (request, response) => {
        const url = ours(request.url ?? "");
        if (url) response.once("close", () => resolve(url));
        response
          .writeHead(url ? 200 : 400, { "content-type": "text/plain", "cache-control": "no-store" })
          .end(url ? "Close this tab. The outcome is in your terminal." : "This is not the sign-in that was started.");
      });
      pasted.on("line", (line) => {
        const url = ours(line);
        if (url) resolve(url);
        else if (line.trim()) tell(`That is not the end of this sign-in. Paste the whole URL: ${redirectUri}?code=...`);
      });
      begin(redirectUri);
    });
  } finally {
    clearTimeout(timer);
    pasted.close();
    server.close().closeAllConnections();
  }
}
