import { isLoopback } from "#core";
import type { SignInStep } from "#identity";
import { type Html, html } from "./html.ts";

const ACCESS: Record<SignInStep["access"], Html> = {
  mcp: html`<li>Read the organisation's documents and use its workflows</li><li>Run tools and ask for approvals, as you</li>
    <li>It cannot approve or reject anything</li>`,
  api: html`<li>Use the Countersign API with your roles</li><li>It cannot approve or reject anything</li>`,
  decide: html`<li><strong>Approve or reject requests in your name</strong>, for ten minutes</li>
    <li>Allow this only if you started it yourself, just now</li>`,
};

function destination(redirectUri: string | undefined): string {
  if (!redirectUri) return "the device that showed the code. Go on only if it is yours";
  const { protocol, host, hostname } = new URL(redirectUri);
  if (!protocol.startsWith("http")) return `the app that opens ${protocol}//${host}`;
  return isLoopback(hostname) ? `a program on this computer (${host})` : host;
}

/** What a client would get, and where it would go. */
export function accessAskedFor({ client, access, redirectUri }: SignInStep): Html {
  return html`<ul>${ACCESS[access]}</ul>
    <p>Access will go to <strong>${destination(redirectUri)}</strong>.
      ${client.id.startsWith("https:") && html`The app is published by <strong>${new URL(client.id).host}</strong>.`}
      ${!client.trusted && "A name proves nothing, so allow it only if you expect that destination."}</p>`;
}
