import type { FieldFault } from "#core";
import { ApiError } from "../api/error.ts";

/** A refusal of the console's own, which the form shows at the field. */
export class FieldError extends Error {
  constructor(
    readonly field: string,
    message: string,
  ) {
    super(message);
  }
}

export function faultsIn(error: Error | null): FieldFault[] {
  if (error instanceof FieldError) return [{ field: error.field, message: error.message }];
  if (!(error instanceof ApiError)) return [];
  return error.details.faults ?? (error.code === "invalid_input" ? [{ field: "", message: error.message }] : []);
}

/** The longest of these paths that holds the fault. The empty path is that of a field with the whole input. */
export const placeOf = ({ field }: FieldFault, paths: string[]): string | undefined =>
  paths
    .filter((path) => path === "" || field === path || field.startsWith(`${path}.`))
    .toSorted((a, b) => b.length - a.length)[0];

/** The API's messages continue a field's name, as in "must not be empty" or "use lower-case letters". */
function sentence(subject: string | undefined, message: string): string {
  const isPredicate = /^(must|is|has|needs) /.test(message);
  const whole = isPredicate ? `${subject ?? "It"} ${message}` : subject ? `${subject}: ${message}` : message;
  return whole.charAt(0).toUpperCase() + whole.slice(1) + (/[.?]$/.test(whole) ? "" : ".");
}

/** A fault as it is said at the field with that path. In a field of one entry a line, it quotes the line. */
export function faultInWords({ field, message }: FieldFault, path: string, text = ""): string {
  const within = field.slice(path.length).split(".").filter(Boolean);
  if (within.length === 0) return sentence(undefined, message);
  const line = within.length === 1 && text.split("\n").filter((one) => one.trim())[Number(within[0])];
  if (line) return sentence(`“${line.trim().slice(0, 100)}”`, message);
  const steps = within.map((step) => (/^\d+$/.test(step) ? `number ${Number(step) + 1}` : step));
  return sentence(`Under ${steps.join(", ")}, the value`, message);
}
