import { z } from "zod";
import type { Approval, Subject } from "#approvals";
import { fence, type Permission, type Principal } from "#core";
import type { WriteTx } from "#ledger";
import type { Catalog } from "./catalog.ts";

export type Effect = "read" | "write" | "consequential";

export type Json = Record<string, unknown>;

export interface ObjectSchema extends Json {
  type: "object";
  properties?: Record<string, { type?: unknown }>;
  required?: string[];
}

/** A command as everyone but `invoke` knows it: there is no handler here to call. */
export interface Command {
  readonly name: string;
  readonly title: string;
  readonly description: string;
  readonly effect: Effect;
  readonly permission: Permission;
  readonly inputSchema: ObjectSchema;
  readonly outputSchema: ObjectSchema;
  /** The result for a host that shows its model only text. */
  present(output: Json): string;
}

interface Spec<I, O> {
  name: string;
  title: string;
  description: string;
  /** By default `read` for a read, and `write` otherwise. */
  permission?: Permission;
  input: z.ZodType<I>;
  output: z.ZodType<O>;
  present?(output: O): string;
}

interface ReadSpec<I, O> extends Spec<I, O> {
  run(by: Principal, input: I, catalog: Catalog): Promise<O>;
}

interface WriteSpec<I, O, P> extends Spec<I, O> {
  /** Slow work, such as parsing, that must not hold the tenant's lock. */
  prepare?(by: Principal, input: I): Promise<P>;
  run(tx: WriteTx, by: Principal, input: I, prepared: P): Promise<O>;
}

/** How a change would loosen control, for the reviewer who is asked about it. */
export type Loosening = Pick<Subject, "title" | "facts"> & {
  /** Members who would gain by it, and so may not approve it. */
  gainers?: string[];
};

interface ControlSpec<I, O> extends Omit<WriteSpec<I, O, undefined>, "prepare" | "permission"> {
  /** Under dual control, a call for which this gives something needs an approval. */
  loosens(tx: WriteTx, by: Principal, input: I): Promise<Loosening | undefined>;
  /** Fields of the output that must not be stored with an approval, where others would see them. */
  secrets?: string[];
}

interface ConsequentialSpec<I, O> extends Spec<I, O> {
  /** How long the same call is answered with its stored result. A day by default. */
  repeatSeconds?: number | "always";
  /** Throws a refusal if the call could not run whatever people decided. Called again when the approval is spent. */
  subject(tx: WriteTx, by: Principal, input: I): Promise<Subject>;
  /** Commits together with the spending of the approval. */
  run(tx: WriteTx, by: Principal, input: I, approval: Approval): Promise<O>;
}

export type Handler =
  | ({ effect: "read" } & ReadSpec<Json, Json>)
  | ({ effect: "write" } & WriteSpec<Json, Json, unknown> &
      Partial<Pick<ControlSpec<Json, Json>, "loosens" | "secrets">>)
  | ({ effect: "consequential" } & ConsequentialSpec<Json, Json>);

const handlers = new WeakMap<Command, Handler>();

/** For `invoke` alone: the package's entry file does not export it. */
export function handlerOf(command: Command): Handler {
  return handlers.get(command) as Handler;
}

/** Some hosts refuse a `$schema` that they do not know. */
function jsonSchema(schema: z.ZodType, io: "input" | "output"): ObjectSchema {
  const { $schema: _dialect, ...rest } = z.toJSONSchema(schema, { io });
  return rest as ObjectSchema;
}

function define<I, O>(effect: Effect, spec: Spec<I, O>): Command {
  const handler = { ...spec, effect } as unknown as Handler;
  const command: Command = Object.freeze({
    name: spec.name,
    title: spec.title,
    description: spec.description,
    effect,
    permission: spec.permission ?? (effect === "read" ? "read" : "write"),
    inputSchema: jsonSchema(spec.input, "input"),
    outputSchema: jsonSchema(spec.output, "output"),
    present: handler.present ?? ((output: Json) => fence("the result", JSON.stringify(output))),
  });
  handlers.set(command, handler);
  return command;
}

export const readCommand = <I extends Json, O extends Json>(spec: ReadSpec<I, O>): Command => define("read", spec);

export const writeCommand = <I extends Json, O extends Json, P = undefined>(spec: WriteSpec<I, O, P>): Command =>
  define("write", spec);

/** An admin's change to who or what controls the gate. No connected host sees or runs one. */
export const controlCommand = <I extends Json, O extends Json>(spec: ControlSpec<I, O>): Command =>
  define("write", { ...spec, permission: "administer" });

export const consequentialCommand = <I extends Json, O extends Json>(spec: ConsequentialSpec<I, O>): Command =>
  define("consequential", spec);
