import { z } from "zod";
import { DEFAULT_PAGE_ITEMS, MAX_LABEL_CHARS, MAX_PAGE_ITEMS, type Permission, prose, type RefusalCode } from "#core";

export type Method = "GET" | "POST" | "PUT" | "PATCH" | "DELETE";

/** All that the API promises about one route. */
export interface Operation {
  summary: string;
  description?: string;
  params?: z.ZodObject;
  query?: z.ZodObject;
  body?: z.ZodType;
  /** JSON, a file of some media type, or nothing, with the status 204. */
  output: z.ZodType | { file: string } | null;
  status?: 200 | 201;
  /** The command that it runs, with the parameters and the body as its input. An operation with none only reads. */
  command?: string;
  /** The command takes the body as this field of its input. */
  bodyField?: string;
  /** The permission that it needs, if not every member may use it. A command in the catalog declares its own. */
  needs?: Permission;
  /** It is `not_found` while this kit is off. */
  kit?: string;
  /** The refusals that it can give, besides those that any operation can. */
  refusals?: readonly RefusalCode[];
  /** A body limit above the usual one. The permission is then checked before the body is read. */
  maxBodyBytes?: number;
}

/** Operations by their method and their path under /api/v1. */
export const operations = <const T extends Record<`${Method} /${string}`, Operation>>(declared: T): T => declared;

/** The `command` of an operation whose path says which command runs. */
export const ANY_COMMAND = "*";

/** The refusals that a change can get when dual control asks for an approval. */
export const HELD_BACK = ["approval_required", "approval_rejected", "outcome_unknown"] as const;

/** A body that is a file's bytes. */
export const Bytes: z.ZodType<Uint8Array, Uint8Array | Blob> = z.custom<Uint8Array>();

export const JsonObject = z.record(z.string(), z.unknown());

export const ById = z.object({ id: prose(100) });

export const Named = z.object({ name: z.string() });

export const Switch = z.object({ enabled: z.boolean() });

export const Person = z.object({ id: z.string(), name: z.string(), email: z.string() });

/** Someone who is or was a member. */
export const KnownPerson = Person.extend({ left: z.boolean() });
export type KnownPerson = z.infer<typeof KnownPerson>;

/** A whole number from 1, in a path or a query. */
export const ordinal = z.coerce.number<number | string>().pipe(z.int32().min(1));

export const searchWords = z.string().max(MAX_LABEL_CHARS);

export const Paging = z.object({
  cursor: z.string().max(1_000).optional(),
  limit: z.coerce.number<number | string>().int().min(1).max(MAX_PAGE_ITEMS).default(DEFAULT_PAGE_ITEMS),
});

export const page = <T extends z.ZodType>(
  item: T,
): z.ZodObject<{ items: z.ZodArray<T>; nextCursor: z.ZodNullable<z.ZodString> }> =>
  z.object({ items: z.array(item), nextCursor: z.string().nullable() });

/** For the output of a change that can leave a rule with too few approvers. The header Countersign-Warning repeats it. */
export const Warned = z.object({
  warning: z.string().optional().describe("The change went through, and left a rule with too few people to approve."),
});
