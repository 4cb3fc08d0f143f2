import { z } from "zod";
import { ANSWER_OPERATIONS } from "./answers.ts";
import { APPROVAL_OPERATIONS } from "./approvals.ts";
import { CALL_OPERATIONS } from "./calls.ts";
import { CLIENT_OPERATIONS } from "./clients.ts";
import { COMMAND_OPERATIONS } from "./commands.ts";
import { COMPOSER_OPERATIONS } from "./composer.ts";
import { CONNECTOR_OPERATIONS } from "./connectors.ts";
import { DOCUMENT_OPERATIONS } from "./documents.ts";
import { FILING_OPERATIONS } from "./filings.ts";
import { GROUP_OPERATIONS } from "./groups.ts";
import { IDENTITY_PROVIDER_OPERATIONS } from "./identity-provider.ts";
import { LEDGER_OPERATIONS } from "./ledger.ts";
import { MAPPING_OPERATIONS } from "./mappings.ts";
import { MEMBER_OPERATIONS } from "./members.ts";
import { MOTION_OPERATIONS } from "./motions.ts";
import { NOTE_OPERATIONS } from "./notes.ts";
import { NOTIFICATION_OPERATIONS } from "./notifications.ts";
import type { Operation } from "./operation.ts";
import { PROMPT_USE_OPERATIONS } from "./prompt-use.ts";
import { PROVIDER_OPERATIONS } from "./providers.ts";
import { RULE_OPERATIONS } from "./rules.ts";
import { SETTING_OPERATIONS } from "./settings.ts";
import { SIEM_OPERATIONS } from "./siem.ts";
import { STRUCTURE_OPERATIONS } from "./structure.ts";
import { SUMMARY_TEMPLATE_OPERATIONS } from "./summary-templates.ts";
import { TOOL_SET_OPERATIONS } from "./tool-sets.ts";
import { WORKFLOW_OPERATIONS } from "./workflows.ts";

/** Every operation of the API. The routes, the OpenAPI document and the client all come from this. */
export const OPERATIONS = {
  ...ANSWER_OPERATIONS,
  ...APPROVAL_OPERATIONS,
  ...CALL_OPERATIONS,
  ...CLIENT_OPERATIONS,
  ...COMMAND_OPERATIONS,
  ...COMPOSER_OPERATIONS,
  ...CONNECTOR_OPERATIONS,
  ...DOCUMENT_OPERATIONS,
  ...FILING_OPERATIONS,
  ...GROUP_OPERATIONS,
  ...IDENTITY_PROVIDER_OPERATIONS,
  ...LEDGER_OPERATIONS,
  ...MAPPING_OPERATIONS,
  ...MEMBER_OPERATIONS,
  ...MOTION_OPERATIONS,
  ...NOTE_OPERATIONS,
  ...NOTIFICATION_OPERATIONS,
  ...PROMPT_USE_OPERATIONS,
  ...PROVIDER_OPERATIONS,
  ...RULE_OPERATIONS,
  ...SETTING_OPERATIONS,
  ...SIEM_OPERATIONS,
  ...STRUCTURE_OPERATIONS,
  ...SUMMARY_TEMPLATE_OPERATIONS,
  ...TOOL_SET_OPERATIONS,
  ...WORKFLOW_OPERATIONS,
};

type Operations = typeof OPERATIONS;

/** A method and a path, such as `GET /approvals/:id`. */
export type Route = keyof Operations;

/** The routes that run a command, and those that only read. */
export type ChangeRoute = { [R in Route]: Operations[R] extends { command: string } ? R : never }[Route];
export type ReadRoute = Exclude<Route, ChangeRoute>;

type Part = "params" | "query" | "body" | "output";
type SchemaOf<R extends Route, P extends Part> = Operations[R] extends { [part in P]: infer Schema }
  ? Schema
  : undefined;

/** One part of a request or an answer, as the server holds it. */
export type Parsed<R extends Route, P extends Part> =
  SchemaOf<R, P> extends z.ZodType ? z.output<SchemaOf<R, P>> : undefined;

/** One part of a request, as a client gives it. */
export type Given<R extends Route, P extends Part> =
  SchemaOf<R, P> extends z.ZodType ? z.input<SchemaOf<R, P>> : undefined;

/** A request that has been checked against its operation. */
export interface RouteRequest<R extends Route> {
  params: Parsed<R, "params">;
  query: Parsed<R, "query">;
  body: Parsed<R, "body">;
  headers: { "content-type"?: string | undefined; "if-match"?: string | undefined };
}

type Fields<T> = T extends undefined ? unknown : T;
type CommandInput<R extends Route> = Fields<Parsed<R, "params">> &
  (Operations[R] extends { bodyField: infer Field extends string }
    ? Record<Field, Parsed<R, "body">>
    : Fields<Parsed<R, "body">>) &
  Record<never, never>;

/** The name, input and output of the command that an operation runs, for that command's own definition. */
export function declaredBy<R extends ChangeRoute>(
  route: R,
): { name: string; input: z.ZodType<CommandInput<R>>; output: SchemaOf<R, "output"> } {
  const { command, params, body, bodyField, output }: Operation = OPERATIONS[route];
  const fields = bodyField ? { [bodyField]: body } : (body as z.ZodObject | undefined)?.shape;
  // A body that is the whole input is used as it is, so that its cross-field checks are kept.
  const input = params || !body ? z.strictObject({ ...params?.shape, ...fields }) : (body as z.ZodObject).strict();
  return { name: command, input, output } as unknown as ReturnType<typeof declaredBy<R>>;
}
