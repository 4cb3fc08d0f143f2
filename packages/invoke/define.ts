import { z } from "zod";
import type { Effect } from "#api";
import type { Approval, Call, Subject } from "#approvals";
import type { Catalog, Command, ObjectSchema } from "#catalog";
import { fence, type Json, type Permission, type Principal } from "#core";
import type { WriteTx } from "#ledger";
import type { PolicyEvaluator, Target } from "#policy";
import type { Attempt, Reply } from "./attempt.ts";
import type { CallSession } from "./call-session.ts";
import type { KitServiceSpec } from "./kit-service.ts";

interface Spec<I, O> {
  name: string;
  title: string;
  description: string;
  /** By default `read` for a read, and `write` otherwise. */
  permission?: Permission;
  /** Whether hosts may call it. True by default, and always false with the permission `administer`. */
  forHosts?: boolean;
  /** Raise this when the same input comes to do something else. It voids open requests and pauses motions. */
  revision?: number;
  input: z.ZodType<I>;
  output: z.ZodType<O>;
  /** The fields of the output that hold text which people or services wrote, unless `run` has fenced it. */
  storedText?: string[] | undefined;
  present?(output: O): string;
}

interface ReadSpec<I, O> extends Spec<I, O> {
  run(by: Principal, input: I, catalog: Catalog): Promise<O>;
}

interface WriteSpec<I, O, P> extends Spec<I, O> {
  /** Slow work, such as parsing, that must not hold the tenant's lock. */
  prepare?(by: Principal, input: I, catalog: Catalog): Promise<P>;
  run(tx: WriteTx, by: Principal, input: I, prepared: P): Promise<O>;
}

/** How a change would loosen control, for the reviewer who is asked about it. */
export type Loosening = Pick<Subject, "title" | "facts"> & {
  /** Members who would gain by it, and so may not approve it. */
  gainers?: string[];
};

interface ControlSpec<I, O> extends Omit<WriteSpec<I, O, undefined>, "permission"> {
  /** Says how the call would loosen control, if it would. Under dual control, such a call needs an approval. */
  loosens(tx: WriteTx, by: Principal, input: I): Promise<Loosening | undefined>;
  /** Fields of the output that must not be stored with an approval, where others would see them. */
  secrets?: string[];
}

interface ConsequentialSpec<I, O> extends Spec<I, O> {
  /** How long the same call is answered with its stored result. A day by default. */
  repeatSeconds?: number | "always";
  /** What the call would act on. Refuses if no approval could let it run. Called again when one is spent. */
  subject(tx: WriteTx, by: Principal, input: I): Promise<Subject>;
  /** Runs in the transaction that spends the approval. */
  run(tx: WriteTx, by: Principal, input: I, approval: Approval): Promise<O>;
}

/** What an approval of an outside call is bound to, beside the command's own description. */
export interface ServiceDefinition {
  provider: string;
  destination: string;
  /** Identifies the credential, without any secret. */
  credential: Json | null;
  /** Identifies the operation at its destination, whatever name the command has. */
  target: string;
  /** The hash of everything that the service published about the operation. */
  hash: string;
}

export interface ServiceOperation
  extends Pick<
    Command,
    "title" | "description" | "inputSchema" | "keywords" | "display" | "pinned" | "heldBack" | "speaksMcp" | "keepsNull"
  > {
  outputSchema: ObjectSchema | undefined;
  target: Target;
  evaluator: PolicyEvaluator;
  definition: ServiceDefinition;
  /** For an output that Countersign builds: the field that lists its records, or null if the output is one record. */
  records?: string | null;
  validate(input: unknown): Promise<Json>;
  preview(input: Json): Json;
  /** Refuses a member who has yet to connect their account. */
  requireCredential(by: Principal): Promise<void>;
  /** Asks the service whether the command is still what was approved. */
  confirmDefinition(by: Principal): Promise<void>;
  /** Whether the provider is unchanged since this command was built from it. */
  isCurrent(tx: WriteTx): Promise<boolean>;
  session?: ((call: Call) => CallSession) | undefined;
  send(by: Principal, input: Json, attempt: Attempt): Promise<Reply>;
}

export type LocalHandler =
  | ({ effect: "read" } & ReadSpec<Json, Json>)
  | ({ effect: "write" } & WriteSpec<Json, Json, unknown> &
      Partial<Pick<ControlSpec<Json, Json>, "loosens" | "secrets">>)
  | ({ effect: "consequential" } & ConsequentialSpec<Json, Json>);

export type Handler = LocalHandler | ({ effect: "outside" } & ServiceOperation);

const handlers = new WeakMap<Command, Handler | ((by: Principal) => Promise<ServiceOperation>)>();

let handlerOfProviderCommand: (command: ProviderCommand) => Handler;

/** For `invoke` alone: the package's entry file does not export it. */
export async function handlerOf(by: Principal, command: Command): Promise<Handler> {
  const called = adapterOf(command)?.over ?? command;
  if (called instanceof ProviderCommand) return handlerOfProviderCommand(called);
  const handler = handlers.get(called);
  return typeof handler === "function" ? { ...(await handler(by)), effect: "outside" } : (handler as Handler);
}

/** Another way to call one command: other names for its input and its answer. */
export interface AdapterSpec extends Pick<Command, "name" | "title" | "description" | "inputSchema" | "outputSchema"> {
  over: Command;
  /** Everything that the translation depends on. It is part of the command's definition. */
  mapping: Json;
  toInput(input: Json): Json;
  fromOutput(output: Json, input: Json): Json;
}

const adapters = new WeakMap<Command, AdapterSpec>();

export const adapterOf = (command: Command): AdapterSpec | undefined => adapters.get(command);

/** An adapter has no handler. Calling it calls `over`, with that command's effect, policy and approval. */
export function adapterCommand(spec: AdapterSpec): Command {
  const { name, title, description, inputSchema, outputSchema, over } = spec;
  const own = { name, title, description, inputSchema, outputSchema, keywords: undefined };
  const command: Command = Object.freeze({
    ...over,
    ...own,
    display: undefined,
    storedText: undefined,
    speaksMcp: false,
    keepsNull: undefined,
    values: undefined,
    policy: over.policy?.bind(over),
    keepsShape: false,
    present: asData,
  });
  adapters.set(command, spec);
  return command;
}

/** Some hosts refuse a `$schema` that they do not know. */
function jsonSchema(schema: z.ZodType, io: "input" | "output"): ObjectSchema {
  const { $schema: _dialect, ...rest } = z.toJSONSchema(schema, { io });
  return rest as ObjectSchema;
}

const asData = (output: Json): string => fence("the result", JSON.stringify(output));

/** Describes a built-in command, without its handler. */
export function describeCommand<I, O>(effect: Effect, spec: Spec<I, O>): Command {
  return Object.freeze({
    name: spec.name,
    title: spec.title,
    description: spec.description,
    effect,
    permission: spec.permission ?? (effect === "read" ? "read" : "write"),
    forHosts: spec.permission !== "administer" && spec.forHosts !== false,
    inputSchema: jsonSchema(spec.input, "input"),
    outputSchema: jsonSchema(spec.output, "output"),
    provider: null,
    pinned: true,
    heldBack: false,
    speaksMcp: false,
    keepsShape: true,
    storedText: spec.storedText,
    present: (spec.present as Command["present"] | undefined) ?? asData,
  });
}

function define<I, O>(effect: Effect, spec: Spec<I, O>): Command {
  const command = describeCommand(effect, spec);
  handlers.set(command, { ...spec, effect } as unknown as LocalHandler);
  return command;
}

export const readCommand = <I extends Json, O extends Json>(spec: ReadSpec<I, O>): Command => define("read", spec);

export const writeCommand = <I extends Json, O extends Json, P = undefined>(spec: WriteSpec<I, O, P>): Command =>
  define("write", spec);

/** An admin's command that may loosen control, and then falls under dual control. No host sees or runs one. */
export const controlCommand = <I extends Json, O extends Json>(spec: ControlSpec<I, O>): Command =>
  define("write", { ...spec, permission: "administer" });

export const consequentialCommand = <I extends Json, O extends Json>(spec: ConsequentialSpec<I, O>): Command =>
  define("consequential", spec);

/** A kit's command that calls a provider. Each call looks the provider up, so it is listed even without one. */
export function kitServiceCommand(
  spec: KitServiceSpec,
  resolve: (by: Principal) => Promise<ServiceOperation>,
): Command {
  const { name, title, description, input, output, storedText, effect, provider } = spec;
  const command = Object.freeze({
    ...describeCommand(effect, { name, title, description, input, output, storedText }),
    provider,
  });
  handlers.set(command, resolve);
  return command;
}

/** What a list needs to know of a provider's command. */
type OperationListing = Pick<ServiceOperation, (keyof Command & keyof ServiceOperation) | "target" | "evaluator">;

/** The rest, which only a call needs. */
export type Calling = Omit<ServiceOperation, keyof OperationListing>;

/** A replica holds a great many of these, so each is small, and makes its operation only when it is first called. */
class ProviderCommand implements Command {
  readonly name: string;
  readonly title: string;
  readonly description: string;
  readonly effect: Effect;
  readonly permission: Permission;
  readonly forHosts = true;
  readonly inputSchema: ObjectSchema;
  readonly outputSchema: ObjectSchema;
  readonly provider: string;
  readonly keywords: string | undefined;
  readonly display: Command["display"];
  readonly pinned: boolean;
  readonly heldBack: boolean;
  readonly speaksMcp: boolean;
  readonly keepsNull: Command["keepsNull"];
  readonly values: Command["values"];
  readonly keepsShape: boolean;
  readonly present = asData;
  readonly #listing: OperationListing;
  readonly #complete: () => Calling;
  #handler: Handler | undefined;

  constructor(listing: OperationListing, complete: () => Calling) {
    const { target, outputSchema, speaksMcp } = listing;
    this.name = target.names[0] as string;
    this.title = listing.title;
    this.description = listing.description;
    this.effect = target.effect;
    this.permission = target.effect === "read" ? "read" : "write";
    this.inputSchema = listing.inputSchema;
    this.outputSchema = outputSchema ?? ANY_OBJECT;
    this.provider = listing.evaluator.provider;
    this.keywords = listing.keywords;
    this.display = listing.display;
    this.pinned = listing.pinned;
    this.heldBack = listing.heldBack;
    this.speaksMcp = speaksMcp;
    this.keepsNull = listing.keepsNull;
    this.values = target.values;
    this.keepsShape = speaksMcp && Boolean(outputSchema);
    this.#listing = listing;
    this.#complete = complete;
    Object.freeze(this);
  }

  policy(): { evaluator: PolicyEvaluator; target: Target } {
    return this.#listing;
  }

  // A static method could be reached from any command, through its constructor.
  static {
    handlerOfProviderCommand = (command) => {
      command.#handler ??= { ...command.#listing, ...command.#complete(), effect: "outside" };
      return command.#handler;
    };
  }
}

const ANY_OBJECT: ObjectSchema = Object.freeze({ type: "object" });

/** A command that a provider offers. */
export const providerCommand = (...parts: ConstructorParameters<typeof ProviderCommand>): Command =>
  new ProviderCommand(...parts);
