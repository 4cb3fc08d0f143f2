import type { z } from "zod";
import type { Json } from "#core";
import type { Attempt, Reply } from "./attempt.ts";

/** An HTTP client for one member's calls to a provider. It adds the credential and checks the address. */
export interface KitServiceClient {
  readonly url: string;
  /** The same for all calls that the service counts against one account's rate limit. */
  readonly account: string;
  /** Rejects with `NotSent` when the service surely did nothing, and otherwise with `OutcomeLost`. */
  fetch(url: URL, init: RequestInit): Promise<Response>;
  /** Gives a copy with the credential blanked out. Use it before truncating or hashing the service's answer. */
  scrub<T>(value: T): T;
}

/** A command of ours that calls a tenant's OpenAPI provider, under that provider's credential and policy. */
export interface KitServiceSpec<I = Json> {
  provider: string;
  /** Tells an admin how to add the provider, if the tenant lacks it. */
  setup: string;
  name: string;
  title: string;
  description: string;
  effect: "read" | "consequential";
  input: z.ZodType<I>;
  /** Policy may hide any field of a record, so a record's fields must all be optional. */
  output: z.ZodType;
  /** The fields of the output that hold text from the service. */
  storedText?: string[];
  /** The field of the output that lists records. Leave it out if the output is one record. */
  records?: string;
  /** Policy is checked once for each of these values, with the value put in this field of the input. */
  each?: { field: string; values(input: I): unknown[] };
  /** What would be sent, for a reviewer and a dry run. */
  preview(url: string, input: I): Json;
  send(client: KitServiceClient, input: I, attempt: Attempt): Promise<Reply>;
}
