import { createReadStream } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import files from "@fastify/static";
import type { FastifyInstance } from "fastify";
import { VERIFIER_PAGE } from "#api";
import { CONSOLE_DIRECTORY, VERIFIER_FILE } from "../paths.ts";

const TENANT_PAGES = [
  "",
  "/approvals/:id",
  "/queue",
  "/documents",
  "/documents/:slug",
  "/drafts/:id",
  "/filings",
  "/filings/:id",
  "/workflows",
  "/workflows/new",
  "/workflows/own/:name",
  "/workflows/library",
  "/workflows/library/:slug",
  "/workflows/use",
  "/motions",
  "/motions/:name",
  "/motions/:name/edit",
  "/runs/:id",
  "/compose",
  "/notes",
  "/notes/:id",
  "/ledger",
  "/calls",
  "/connect",
  "/providers",
  "/providers/:name",
  "/connectors",
  "/connections",
  "/connections/:provider",
  "/account",
  "/access",
  "/settings",
  "/settings/:section",
];

/** There is no catch-all: a host that probes for metadata must get a 404, not a page. */
const ADDRESSES = ["/", "/console/callback", "/console/sign-out", ...TENANT_PAGES.map((page) => `/t/:tenant${page}`)];

const HEADERS = {
  "content-security-policy": [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
  ].join("; "),
  "x-frame-options": "DENY",
  "cross-origin-opener-policy": "same-origin",
  "referrer-policy": "same-origin",
  // The callback's address holds an authorization code.
  "cache-control": "no-store",
} as const;

/** The console's one HTML page and its files. The page is the same for everyone, and says nothing of any tenant. */
export async function consoleRoutes(app: FastifyInstance): Promise<void> {
  await app.register(files, {
    root: join(CONSOLE_DIRECTORY, "assets"),
    prefix: "/console/assets/",
    decorateReply: false,
    index: false,
    preCompressed: true,
    // Each name holds the hash of its content.
    immutable: true,
    maxAge: "1y",
    setHeaders: (response) => response.setHeader("vary", "accept-encoding"),
  });
  // It is for keeping, and reads files from anyone, so it never runs on the gateway's origin.
  app.get(`/${VERIFIER_PAGE}`, (_request, reply) =>
    reply
      .headers({ ...HEADERS, "content-disposition": `attachment; filename="${VERIFIER_PAGE}"` })
      .type("text/html; charset=utf-8")
      .send(createReadStream(VERIFIER_FILE)),
  );
  for (const url of ADDRESSES) {
    app.get(url, async (_request, reply) => {
      const page = await readFile(join(CONSOLE_DIRECTORY, "index.html"));
      return reply.headers(HEADERS).type("text/html; charset=utf-8").send(page);
    });
  }
}
