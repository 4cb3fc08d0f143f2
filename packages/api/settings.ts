import { z } from "zod";
import { KeptArguments } from "./calls.ts";
import { AllowedClients } from "./clients.ts";
import { HELD_BACK, type Operation } from "./operation.ts";

export interface Setting<Value extends z.ZodObject = z.ZodObject> {
  title: string;
  description: string;
  value: Value;
  /** The value until an admin saves another. */
  initial: z.infer<Value>;
  /** What else a change does, for the plan that `countersign config apply` prints. */
  sideEffect?: string;
  /** What a save answers with, if not the value itself. */
  saved?: z.ZodObject;
}

const setting = <const S extends Setting>(declared: S & Setting<S["value"]>): S => declared;

/**
 * A tenant's settings. One that is named `quiet-hours` here is stored, and gets `GET` and `PUT /quiet-hours`, the
 * command `set_quiet_hours`, the ledger entry `quiet_hours.changed`, and the key `quietHours` in the CLI's set-up file.
 */
export const SETTINGS = {
  "call-arguments": setting({
    title: "Keeping the arguments of calls",
    description: "Sets whether the record of a call to a provider holds its arguments, and which fields are blanked.",
    value: KeptArguments,
    initial: { keep: false, blank: [] },
  }),
  "client-policy": setting({
    title: "Which hosts may connect",
    description: "Replaces the list of hosts that may connect, and disconnects those that are not on it.",
    value: z.object({ allowed: AllowedClients }),
    initial: { allowed: null },
    sideEffect: "other hosts are disconnected",
    saved: z.object({ disconnected: z.number() }),
  }),
};

export type SettingName = keyof typeof SETTINGS;
export type SettingValue<N extends SettingName> = z.infer<(typeof SETTINGS)[N]["value"]>;

export const SETTING_NAMES = Object.keys(SETTINGS) as SettingName[];

export type SettingInSnakeCase<N extends string> = N extends `${infer A}-${infer B}`
  ? `${A}_${SettingInSnakeCase<B>}`
  : N;

export const settingInSnakeCase = <N extends SettingName>(name: N): SettingInSnakeCase<N> =>
  name.replaceAll("-", "_") as SettingInSnakeCase<N>;

type Declared<N extends SettingName> = (typeof SETTINGS)[N];
type Saved<N extends SettingName> = Declared<N> extends { saved: infer Output } ? Output : Declared<N>["value"];

type SettingOperations = { [N in SettingName as `GET /${N}`]: { summary: string; output: Declared<N>["value"] } } & {
  [N in SettingName as `PUT /${N}`]: { summary: string; body: Declared<N>["value"]; output: Saved<N>; command: string };
};

function operationsOf(name: SettingName): [string, Operation][] {
  const { title, description, value, saved = value }: Setting = SETTINGS[name];
  const command = `set_${settingInSnakeCase(name)}`;
  return [
    [`GET /${name}`, { summary: title, output: value, needs: "audit" }],
    [`PUT /${name}`, { summary: description, body: value, output: saved, command, refusals: HELD_BACK }],
  ];
}

export const SETTING_OPERATIONS = Object.fromEntries(
  SETTING_NAMES.flatMap(operationsOf),
) as unknown as SettingOperations;
