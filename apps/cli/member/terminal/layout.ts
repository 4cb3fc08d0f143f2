import { isSetUpAccount, type Role } from "#core";
import { inertLine } from "./inert.ts";

/** Aligned columns, one line a row whatever the cells hold. */
export function columns(rows: string[][]): string {
  const cells = rows.map((row) => row.map(inertLine));
  const widths: number[] = [];
  for (const row of cells) {
    for (const [index, cell] of row.entries()) widths[index] = Math.max(widths[index] ?? 0, cell.length);
  }
  const aligned = (row: string[]): string => row.map((cell, index) => cell.padEnd(widths[index] ?? 0)).join("  ");
  return cells.map((row) => aligned(row).trimEnd()).join("\n");
}

export function table(header: string[], rows: string[][], whenEmpty: string): string {
  return rows.length > 0 ? columns([header, ...rows]) : whenEmpty;
}

/** Marks every line of someone else's text, so that none of them can pass for the CLI's own. */
export function quoted(text: string): string {
  return text
    .split("\n")
    .map((line) => (line ? `  | ${line}` : "  |"))
    .join("\n");
}

export function person({ name, email }: { name: string; email: string }): string {
  return `${inertLine(name)} <${inertLine(email)}>`;
}

/** The set-up account is stored with the role admin, but has few of an admin's rights. */
export function rolesOf({ roles, signIn }: { roles: Role[]; signIn: string }): string {
  return isSetUpAccount({ kind: signIn === "client_secret" ? "service" : "person", roles })
    ? "set-up only"
    : roles.join(", ");
}

/** An ISO 8601 time from the API, to the minute. */
export function moment(time: string): string {
  return `${new Date(time).toISOString().slice(0, 16).replace("T", " ")} UTC`;
}

export function timeLeft(deadline: string, now: number = Date.now()): string {
  const minutes = Math.max(0, Math.floor((Date.parse(deadline) - now) / 60_000));
  const hours = Math.floor(minutes / 60);
  if (hours >= 24) return `${Math.floor(hours / 24)}d ${hours % 24}h`;
  return hours > 0 ? `${hours}h ${minutes % 60}m` : `${minutes}m`;
}
