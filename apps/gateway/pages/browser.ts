import { randomBytes } from "node:crypto";
import type { FastifyInstance } from "fastify";
import { BROWSER_MEMORY_SECONDS } from "#core";

declare module "fastify" {
  interface FastifyRequest {
    /** On the pages: a secret that tells this browser from every other. It signs nobody in. */
    browser: string;
  }
}

/** Gives each browser a cookie of its own, which outlives its sessions. */
export function recogniseBrowsers(app: FastifyInstance, origin: string): void {
  const secure = origin.startsWith("https:");
  // With the prefix, no other host of the domain can set it.
  const name = `${secure ? "__Host-" : ""}countersign_browser`;
  const pattern = new RegExp(`(?:^|; *)${name}=([\\w-]{43})(?:;|$)`);
  const attributes = `path=/; max-age=${BROWSER_MEMORY_SECONDS}; samesite=lax; httponly${secure ? "; secure" : ""}`;
  app.decorateRequest("browser", "");
  app.addHook("onRequest", async (request, reply) => {
    request.browser = pattern.exec(request.headers.cookie ?? "")?.[1] ?? randomBytes(32).toString("base64url");
    reply.header("set-cookie", `${name}=${request.browser}; ${attributes}`);
  });
}
