import { createHash } from "node:crypto";
import type { FastifyReply } from "fastify";
import { Html, html } from "./html.ts";

const STYLE = `
:root { color-scheme: light dark; --ink: light-dark(#1a2230, #e7ebf1); --soft: light-dark(#525e70, #a3aebd);
  --line: light-dark(#d5dae2, #364050); --card: light-dark(#fff, #1a202a); --accent: light-dark(#14634f, #5fd0ae); }
* { box-sizing: border-box; }
body { margin: 0; padding: 8vh 1rem 2rem; font: 1rem/1.5 system-ui, sans-serif; color: var(--ink);
  background: light-dark(#f4f5f7, #11151c); }
main { max-width: 27rem; margin: auto; padding: 2rem; background: var(--card); border: 1px solid var(--line);
  border-radius: .75rem; overflow-wrap: anywhere; }
h1 { margin: .25rem 0 .75rem; font-size: 1.4rem; line-height: 1.25; }
a { color: var(--accent); }
.brand { margin: 0; font-weight: 700; color: var(--accent); }
.soft, small { color: var(--soft); font-weight: 400; }
label { display: block; margin-top: 1rem; font-weight: 600; }
input, button { width: 100%; padding: .65rem .75rem; font: inherit; color: inherit; background: none;
  border: 1px solid var(--soft); border-radius: .5rem; }
input { margin-top: .25rem; font-weight: 400; }
button { margin-top: .6rem; font-weight: 600; cursor: pointer; border-color: var(--line); }
button:first-of-type { margin-top: 1.5rem; color: var(--card); background: var(--accent); border-color: var(--accent); }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 2px; }
[role=alert] { padding: .65rem .75rem; border-radius: .5rem; color: light-dark(#8f1d1d, #ffb4ab);
  background: light-dark(#fdecec, #3a1a1a); }`;

// No form-action: Chromium applies it to the redirect that follows a form, which here goes to the client.
export const PAGE_HEADERS = {
  "content-security-policy": `default-src 'none'; style-src 'sha256-${createHash("sha256").update(STYLE).digest("base64")}'; base-uri 'none'; frame-ancestors 'none'`,
  "x-frame-options": "DENY",
  "referrer-policy": "same-origin",
  "cache-control": "no-store",
} as const;

export function page(title: string, body: Html): string {
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title} · Countersign</title>
<style>${new Html(STYLE)}</style>
</head>
<body><main><p class="brand">Countersign</p><h1>${title}</h1>${body}</main></body>
</html>`.text;
}

export const alert = (message: string | undefined): Html => html`${message && html`<p role="alert">${message}</p>`}`;

/** With an address, the console asks that member to sign in, whoever has used the browser before. */
export function consoleLink(words: string, tenantSlug?: string, email?: string): Html {
  const fragment = email ? `#${new URLSearchParams({ "sign-in": email })}` : "";
  return html`<a href="${tenantSlug ? `/t/${tenantSlug}` : "/"}${fragment}">${words}</a>`;
}

export const messagePage = (title: string, message: string, tenantSlug?: string): string =>
  page(title, html`${alert(message)}<p>${consoleLink("Go to the console", tenantSlug)}</p>`);

export function sendPage(reply: FastifyReply, markup: string): FastifyReply {
  return reply.type("text/html; charset=utf-8").send(markup);
}
