import { z } from "zod";
import { MAX_FORM_BODY_BYTES } from "#core";
import {
  activeIdentityProvider,
  barredMembers,
  finishTest,
  IdentityProviderSettings,
  latestIdentityProvider,
  NewIdentityProvider,
  recentTest,
  saveCandidate,
  startTest,
  TestReport,
} from "#identity";
import type { Services } from "../services.ts";
import { type Api, ById, Json, readAs } from "./route.ts";

const Saved = z.object({
  id: z.string(),
  settings: IdentityProviderSettings,
  test: TestReport.nullable().describe("Your own test of it, within the last day."),
});

const State = z.object({
  callbackUrl: z.string(),
  passwords: z.boolean(),
  active: Saved.nullable(),
  candidate: Saved.nullable().describe("The configuration saved last, unless it is the active one."),
  removed: z.array(z.object({ id: z.string(), email: z.string(), name: z.string() })),
});

export function identityProviderRoutes(api: Api, services: Services): void {
  const { invoker, relyingParty } = services;
  const base = "/identity-provider";

  api.get(base, { schema: { summary: "How people sign in", response: { 200: State } } }, (request) =>
    readAs(services, request, "audit", async (tx, { memberId }) => {
      const [active, latest] = [await activeIdentityProvider(tx), await latestIdentityProvider(tx)];
      const show = async ({ id, settings }: NonNullable<typeof latest>): Promise<z.infer<typeof Saved>> => ({
        id,
        settings,
        test: (await recentTest(tx, id, memberId))?.report ?? null,
      });
      return {
        callbackUrl: relyingParty.callbackUrl,
        passwords: active?.passwords ?? true,
        active: active ? await show(active) : null,
        candidate: latest && latest.id !== active?.id ? await show(latest) : null,
        removed: await barredMembers(tx),
      };
    }),
  );

  api.post(
    `${base}/candidates`,
    {
      schema: {
        summary: "Save a configuration to test. Its secret is never returned",
        body: NewIdentityProvider,
        response: { 200: z.object({ id: z.string() }) },
      },
    },
    async ({ principal, body }) => ({ id: await saveCandidate(relyingParty, principal, body) }),
  );

  api.post(
    `${base}/candidates/:id/test`,
    {
      schema: {
        summary: "Start a trial sign-in. Open the answer's `url` in a browser",
        params: ById,
        response: { 200: z.object({ url: z.string() }) },
      },
    },
    async ({ principal, params }) => ({ url: await startTest(relyingParty, principal, params.id) }),
  );

  api.post(
    `${base}/test-results`,
    {
      schema: {
        summary: "Finish your trial sign-in, with the query string that the browser came back with",
        body: z.strictObject({ query: z.string().max(MAX_FORM_BODY_BYTES) }),
        response: { 200: TestReport },
      },
    },
    ({ principal, body }) => finishTest(relyingParty, principal, body.query),
  );

  api.put(
    base,
    { schema: { summary: "Activate a configuration that you tested", body: ById, response: { 200: Json } } },
    async ({ principal, body }) => (await invoker.invoke(principal, "activate_identity_provider", body)).output,
  );

  api.delete(
    base,
    { schema: { summary: "Go back to passwords. A `url` in the answer sets yours", response: { 200: Json } } },
    async ({ principal }) => (await invoker.invoke(principal, "deactivate_identity_provider", {})).output,
  );

  api.put(
    `${base}/passwords`,
    {
      schema: {
        summary: "Turn passwords on or off",
        body: z.strictObject({ enabled: z.boolean() }),
        response: { 200: Json },
      },
    },
    async ({ principal, body }) => (await invoker.invoke(principal, "set_password_sign_in", body)).output,
  );

  api.post(
    "/members/:id/readmit",
    {
      schema: {
        summary: "Let a removed member join again through the provider",
        params: ById,
        response: { 200: Json },
      },
    },
    async ({ principal, params }) => (await invoker.invoke(principal, "readmit_member", { ...params })).output,
  );
}
