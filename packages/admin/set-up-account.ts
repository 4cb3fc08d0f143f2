import { type Route, SETTING_NAMES } from "#api";
import { type Principal, Refusal } from "#core";
import { listLibrary } from "#kits";
import type { Ledger } from "#ledger";

/** All that `countersign config` reads and changes. */
const SET_UP_ROUTES: ReadonlySet<string> = new Set<Route>([
  ...SETTING_NAMES.flatMap((name) => [`GET /${name}`, `PUT /${name}`] as const),
  "GET /me",
  "GET /members",
  "PUT /dual-control",
  "GET /groups",
  "PUT /groups/:name",
  "DELETE /groups/:name",
  "GET /kits",
  "PUT /kits/:name",
  "GET /structure",
  "PUT /structure",
  "GET /providers",
  "GET /providers/:name/commands",
  "GET /providers/:name/spec",
  "PUT /providers/:name",
  "DELETE /providers/:name",
  "GET /mappings",
  "PUT /mappings/:provider",
  "DELETE /mappings/:provider",
  "GET /model",
  "PUT /model",
  "DELETE /model",
  "GET /rules",
  "PUT /rules/:name",
  "DELETE /rules/:name",
  "GET /tool-sets",
  "PUT /tool-sets/:name",
  "DELETE /tool-sets/:name",
  "GET /siem",
  "PUT /siem",
  "DELETE /siem",
  "GET /summary-templates",
  "PUT /summary-templates/:command",
  "DELETE /summary-templates/:command",
  "GET /library",
  "PUT /library/:slug",
  "DELETE /library/:slug",
  "GET /workflows",
  "POST /workflows/:name/check",
  "PUT /workflows/:name",
  "DELETE /workflows/:name",
  "GET /notifications",
  "POST /notifications/channels",
  "PATCH /notifications/channels/:id",
  "PUT /notifications/channels/:id/scope",
  "GET /commands/:name",
  "DELETE /notifications/channels/:id",
]);

/** These also serve the pack's documents, which are evidence and no part of the set-up. */
const LIBRARY_ROUTES: ReadonlySet<string> = new Set<Route>(["GET /documents/:slug/content", "PUT /documents/:slug"]);

/** Refuses a request of the set-up's service account for anything else. `route` is as the contract writes it. */
export async function requireSetUpRoute(ledger: Ledger, by: Principal, route: string, slug?: string): Promise<void> {
  if (SET_UP_ROUTES.has(route)) return;
  if (LIBRARY_ROUTES.has(route) && (await ledger.read(by.tenantId, listLibrary)).some((one) => one.slug === slug))
    return;
  throw new Refusal("policy_denied", "This service account may only apply the set-up, with `countersign config`.");
}
