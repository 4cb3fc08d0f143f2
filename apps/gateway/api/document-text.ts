import { z } from "zod";
import { partOf, prose } from "#core";
import { diffTexts, requireTextVersion } from "#documents";
import { changesOf } from "#kits";
import type { Services } from "../services.ts";
import { type Api, ById, readAs } from "./route.ts";

const BySlug = z.object({ slug: prose(100) });
const count = z.coerce.number().pipe(z.int32().min(1));

const Part = z.object({
  version: z.number(),
  part: z.number(),
  parts: z.number(),
  mediaType: z.string(),
  text: z.string(),
});

const Diff = z.object({
  from: z.number(),
  to: z.number(),
  complete: z.boolean().describe("False when there are more changes than are shown."),
  hunks: z.array(z.object({ oldStart: z.number(), newStart: z.number(), lines: z.array(z.string()) })),
});

const Changes = z.object({
  baseline: z.object({ id: z.string(), period: z.string() }).nullable(),
  items: z.array(z.object({ slug: z.string(), from: z.number().nullable(), to: z.number() })),
});

export function documentTextRoutes(api: Api, services: Services): void {
  const { texts } = services;

  api.get(
    "/documents/:slug/text",
    {
      schema: {
        summary: "Read one part of the text that hosts get",
        params: BySlug,
        querystring: z.object({ version: count.optional(), part: count.default(1) }),
        response: { 200: Part },
      },
    },
    async (request) => {
      const { params, query, principal } = request;
      const version = await readAs(services, request, "read", (tx) =>
        requireTextVersion(tx, params.slug, query.version),
      );
      return {
        version: version.version,
        mediaType: version.textType,
        ...partOf(await texts.read(principal.tenantId, version), query.part),
      };
    },
  );

  api.get(
    "/documents/:slug/diff",
    {
      schema: {
        summary: "Compare the text of two versions",
        params: BySlug,
        querystring: z.object({ from: count, to: count }),
        response: { 200: Diff },
      },
    },
    async (request) => {
      const { params, query, principal } = request;
      const textOf = async (version: number): Promise<string> =>
        texts.read(
          principal.tenantId,
          await readAs(services, request, "read", (tx) => requireTextVersion(tx, params.slug, version)),
        );
      return { ...query, ...(await diffTexts(await textOf(query.from), await textOf(query.to))) };
    },
  );

  api.get(
    "/drafts/:id/changes",
    {
      schema: {
        summary: "The documents whose bytes differ from the last filing before the draft",
        params: ById,
        response: { 200: Changes },
      },
    },
    (request) => readAs(services, request, "read", (tx) => changesOf(tx, request.params.id)),
  );
}
