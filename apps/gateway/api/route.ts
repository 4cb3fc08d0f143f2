import type {
  FastifyBaseLogger,
  FastifyInstance,
  FastifyReply,
  FastifyRequest,
  RawReplyDefaultExpression,
  RawRequestDefaultExpression,
  RawServerDefault,
} from "fastify";
import type { ZodTypeProvider } from "fastify-type-provider-zod";
import { z } from "zod";
import { DEFAULT_PAGE_ITEMS, MAX_PAGE_ITEMS, type Permission, type Principal, prose, requirePermission } from "#core";
import type { Tx } from "#db";
import type { Repeat } from "#invoke";
import type { Services } from "../services.ts";

export type Api = FastifyInstance<
  RawServerDefault,
  RawRequestDefaultExpression,
  RawReplyDefaultExpression,
  FastifyBaseLogger,
  ZodTypeProvider
>;

export const ById = z.object({ id: prose(100) });

export const Paging = z.object({
  cursor: z.string().max(1_000).optional(),
  limit: z.coerce.number().int().min(1).max(MAX_PAGE_ITEMS).default(DEFAULT_PAGE_ITEMS),
});

export const Json = z.record(z.string(), z.unknown());

export const pageSchema = <T extends z.ZodType>(
  item: T,
): z.ZodObject<{ items: z.ZodArray<T>; nextCursor: z.ZodNullable<z.ZodString> }> =>
  z.object({ items: z.array(item), nextCursor: z.string().nullable() });

/** The body of a repeat is the stored result, so the headers say when it ran and under which request. */
export function markRepeat(reply: FastifyReply, { approvalId, ranAt }: Repeat): void {
  reply.headers({
    "countersign-repeat": "true",
    "countersign-ran-at": ranAt.toISOString(),
    "countersign-approval": approvalId,
  });
}

/** Checks the permission, runs the read in the caller's tenant, and notes it in the access log. */
export function readAs<T>(
  { ledger, accessLog }: Services,
  { principal, url }: FastifyRequest,
  permission: Permission,
  work: (tx: Tx, by: Principal) => Promise<T>,
): Promise<T> {
  return accessLog.around(principal, "read", url.split("?")[0] ?? url, async () => {
    requirePermission(principal, permission, "read this");
    return ledger.read(principal.tenantId, (tx) => work(tx, principal));
  });
}
