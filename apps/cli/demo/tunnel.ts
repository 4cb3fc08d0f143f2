import type { Config } from "#gateway";

/** The settings for a demo that a tunnel exposes to the internet. The environment cannot loosen them. */
export function tunnelSettings(publicUrl: string): NodeJS.ProcessEnv {
  const url = URL.parse(publicUrl);
  if (url?.protocol !== "https:" || url.href !== `${url.origin}/`) {
    throw new Error("--public-url takes your tunnel's https address with no path, such as https://demo.example.com");
  }
  return {
    PUBLIC_URL: url.origin,
    // Every request comes from the tunnel. Counted as one address, a stranger's failed sign-ins would lock out everyone.
    TRUSTED_PROXIES: "127.0.0.0/8,::1",
    // Otherwise whoever is given the admin's password could aim a webhook at this machine's other services.
    OUTBOUND_ALLOW: "",
  };
}

export function exposure({ PUBLIC_URL, HOST, PORT }: Config): string {
  return `
The demo listens on http://${HOST}:${PORT} alone, and answers only as ${PUBLIC_URL}.
Point your tunnel at that port. It must keep the Host header and set X-Forwarded-For.

While the tunnel runs, anyone on the internet can open the sign-in page and register a host.
Documents and tools need one of the generated passwords, which no page shows. Whoever has one
acts as that member, and the tunnel's operator can read all traffic: upload nothing real.
Webhooks cannot reach this machine or its network. Nor can the release notes kit reach
its sample of GitHub: point the provider github at the real one to use it. The same
goes for the stand-ins behind the providers crm and desk.

Check the tunnel with: countersign doctor ${PUBLIC_URL}/t/acme/mcp`;
}
