import type { z } from "zod";
import type { Json } from "#core";
import type { Attempt, Reply } from "./attempt.ts";

/** One member's way to a tenant's provider. It adds the credential and guards the address. */
export interface KitServiceClient {
  readonly url: string;
  /** Equal for calls that the service counts against one account. */
  readonly account: string;
  /** Rejects with `NotSent` when the service surely did nothing, and otherwise with `OutcomeLost`. */
  fetch(url: URL, init: RequestInit): Promise<Response>;
  /** A copy with the credential blanked out. Use it before cutting or hashing what the service said. */
  scrub<T>(value: T): T;
}

/** A command of ours that calls a tenant's OpenAPI provider, under that provider's credential and policy. */
export interface KitServiceSpec<I = Json> {
  provider: string;
  /** What an admin must do while the tenant has no such provider. */
  setup: string;
  name: string;
  title: string;
  description: string;
  effect: "read" | "consequential";
  input: z.ZodType<I>;
  /** Policy may hide any field of a record, so none of those may be required. */
  output: z.ZodType;
  /** The field of the output that lists records, if the output is not one itself. */
  records?: string;
  /** Policy judges the input once for each of these values, as this field. */
  each?: { field: string; values(input: I): unknown[] };
  /** What would be sent, for a reviewer and a dry run. */
  preview(url: string, input: I): Json;
  send(line: KitServiceClient, input: I, attempt: Attempt): Promise<Reply>;
}
