import type { Output, TestResult } from "#api";
import type { Api } from "./api.ts";
import { EXIT, Failure } from "./failure.ts";
import { signedIn } from "./sign-in/session.ts";
import { inertLine } from "./terminal/inert.ts";
import { columns, moment, table } from "./terminal/layout.ts";
import type { Answer } from "./terminal/print.ts";

export type Channel = Output<"GET /notifications">["channels"][number];

const MAIL_STATES = { off: "not set up", untried: "set up, not tried yet", working: "working", failing: "failing" };

async function channelNamed(api: Api, name: string): Promise<Channel> {
  const { channels } = await api.call("GET /notifications");
  const channel = channels.find((one) => one.name === name) ?? channels.find(({ id }) => id === name);
  if (!channel) throw new Failure("not_found", "There is no such channel. To see them: countersign notifications list");
  return channel;
}

export async function list(): Promise<Answer> {
  const json = await (await signedIn()).call("GET /notifications");
  const { state, lastSentAt, lastFailure: failure } = json.mail;
  const mail = columns([
    ["Email", MAIL_STATES[state]],
    ["Last sent", lastSentAt ? moment(lastSentAt) : "never"],
    ["Last failure", failure ? `${moment(failure.at)}, to ${failure.recipient}: ${failure.error}` : "none"],
  ]);
  const rows = json.channels.map(
    ({ name, kind, address, host, team, showSummary, lastDeliveredAt, lastError, stoppedAt }) => [
      name,
      kind,
      address ?? host,
      team ?? "",
      showSummary ? "shown" : "",
      lastDeliveredAt ? moment(lastDeliveredAt) : "never",
      stoppedAt ? `${lastError} Stopped until a test arrives.` : (lastError ?? ""),
    ],
  );
  const channels = table(
    ["NAME", "KIND", "TO", "TEAM", "SUMMARIES", "DELIVERED", "ERROR"],
    rows,
    "There are no channels.",
  );
  return { json, text: `${mail}\n\n${channels}` };
}

export const secretNote = (secret: string): string => `Its signing secret, which is not shown again: ${secret}`;

export async function add(
  kind: Channel["kind"],
  to: string,
  { name, team, showSummary }: { name?: string; team?: string; showSummary?: boolean },
): Promise<Answer> {
  const body = { kind, name, team, showSummary, ...(kind === "email" ? { address: to } : { url: to }) };
  const json = await (await signedIn()).call("POST /notifications/channels", { body });
  return { json, text: inertLine(`The channel is added. ${json.secret ? secretNote(json.secret) : ""}`.trim()) };
}

/** What is not given stays as it is. */
export async function set(channel: string, given: { team?: string | false; showSummary?: boolean }): Promise<Answer> {
  const api = await signedIn();
  const held = await channelNamed(api, channel);
  const body = { team: (given.team ?? held.team) || null, showSummary: given.showSummary ?? held.showSummary };
  const json = await api.call("PUT /notifications/channels/:id/scope", { params: { id: held.id }, body });
  const whom = json.team ? `the team ${json.team}` : "everyone";
  return {
    json,
    text: inertLine(`${held.name} serves ${whom}, ${json.showSummary ? "with summaries" : "with links only"}.`),
  };
}

export async function rename(channel: string, name: string): Promise<Answer> {
  const api = await signedIn();
  const { id } = await channelNamed(api, channel);
  const json = await api.call("PATCH /notifications/channels/:id", { params: { id }, body: { name } });
  return { json, text: inertLine(`The channel is now named ${json.name}.`) };
}

/** With no channel, it mails the member who is signed in. */
export async function test(channel: string | undefined): Promise<Answer> {
  const api = await signedIn();
  const params = channel === undefined ? undefined : { id: (await channelNamed(api, channel)).id };
  const json: TestResult = await (params
    ? api.call("POST /notifications/channels/:id/test", { params })
    : api.call("POST /notifications/email/test"));
  const text = json.ok ? "The test was sent." : inertLine(`The test failed. ${json.error}`);
  return { json, text, exitCode: json.ok ? 0 : EXIT.failed };
}

export async function remove(channel: string): Promise<Answer> {
  const api = await signedIn();
  const { id, name } = await channelNamed(api, channel);
  await api.send("DELETE /notifications/channels/:id", { params: { id } });
  return { json: { id, name }, text: inertLine(`${name} is removed.`) };
}
