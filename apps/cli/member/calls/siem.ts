import type { SiemInput } from "#api";
import { EXIT, Failure } from "../failure.ts";
import { secretNote } from "../notifications.ts";
import { signedIn } from "../sign-in/session.ts";
import { inertLine } from "../terminal/inert.ts";
import { columns, moment } from "../terminal/layout.ts";
import type { Answer } from "../terminal/print.ts";

export async function status(): Promise<Answer> {
  const json = await (await signedIn()).call("GET /siem");
  const { origin, headerName, format, state, lastDeliveredAt, lastError, lastErrorAt, backlog } = json;
  const since = backlog.oldestAt ? `, since ${moment(backlog.oldestAt)}` : "";
  const text = columns([
    ["To", origin],
    ["Header", headerName ?? "none"],
    ["Format", format],
    ["State", state],
    ["Last delivery", lastDeliveredAt ? moment(lastDeliveredAt) : "never"],
    ["Last error", lastErrorAt ? `${moment(lastErrorAt)}: ${lastError}` : "none"],
    ["Waiting", `calls: ${backlog.calls}, ledger entries: ${backlog.entries}${since}`],
  ]);
  return { json, text, exitCode: state === "failing" ? EXIT.failed : 0 };
}

/** The value comes from the environment, because other users can read a process's arguments. */
function headerNamed(name: string | false | undefined): SiemInput["header"] {
  if (typeof name !== "string") return name === false ? null : undefined;
  const value = process.env.COUNTERSIGN_SIEM_HEADER_VALUE;
  if (!value) throw new Failure("invalid_input", "Put the header's value in COUNTERSIGN_SIEM_HEADER_VALUE.");
  return { name, value };
}

export async function set(
  url: string | undefined,
  { header, format }: Pick<SiemInput, "format"> & { header?: string | false },
): Promise<Answer> {
  const body = { url, header: headerNamed(header), format };
  const json = await (await signedIn()).call("PUT /siem", { body });
  const note = json.secret ? ` ${secretNote(json.secret)}` : "";
  return { json, text: inertLine(`Calls and the ledger stream to ${json.origin}.${note}`) };
}

export async function remove(): Promise<Answer> {
  await (await signedIn()).send("DELETE /siem");
  return { json: {}, text: "The SIEM is removed." };
}
