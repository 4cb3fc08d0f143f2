import { Readable } from "node:stream";
import { findGroup, listGroups } from "#approvals";
import { onePage } from "#core";
import { listScimTokens } from "#identity";
import { accessAsCsv, accessPage, reportAccess } from "#teams";
import type { Services } from "../../services.ts";
import { found, type ReadsUnder } from "./request.ts";

export const teamReads = (services: Services): ReadsUnder<"groups" | "scim-tokens" | "access"> => ({
  "GET /groups": async ({ read }) => onePage(await read(listGroups)),
  "GET /groups/:name": async ({ params, read }) => found(await read((tx) => findGroup(tx, params.name)), "team"),
  "GET /scim-tokens": async ({ read }) => onePage(await read(listScimTokens)),
  "GET /access": async ({ by, query }) => accessPage(by, await reportAccess(services, by, query), query),
  async "GET /access/export"({ by, query, reply }) {
    const report = await reportAccess(services, by, query);
    reply.header("content-disposition", `attachment; filename="${by.tenantSlug}-access.csv"`);
    return Readable.from(accessAsCsv(report), { objectMode: false });
  },
});
