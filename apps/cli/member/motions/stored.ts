import type { Item } from "#api";
import type { Api } from "../api.ts";
import { writeNamedFile } from "../files.ts";
import { signedIn } from "../sign-in/session.ts";
import { inertLine } from "../terminal/inert.ts";
import { columns, moment, person, quoted, table } from "../terminal/layout.ts";
import type { Answer } from "../terminal/print.ts";

type Motion = Item<"GET /motions">;

const inUse = ({ state, activeVersion, latestVersion }: Motion): string =>
  `${state === "off" ? "none" : activeVersion} of ${latestVersion}`;

const newest = async (api: Api, name: string): Promise<number> =>
  (await api.call("GET /motions/:name", { params: { name } })).latestVersion;

export async function list(): Promise<Answer> {
  const items = await (await signedIn()).list("GET /motions");
  const rows = items.map((one) => [
    one.name,
    one.state,
    inUse(one),
    one.nextAt ? moment(one.nextAt) : "",
    one.author.email,
    one.reason ?? "",
  ]);
  const header = ["NAME", "STATE", "VERSION", "NEXT", "RUNS AS", "REASON"];
  return { json: { items }, text: table(header, rows, "There are no motions.") };
}

export async function show(name: string, options: { version?: string; out?: string }): Promise<Answer> {
  const api = await signedIn();
  const motion = await api.call("GET /motions/:name", { params: { name } });
  const version = await api.call("GET /motions/:name/versions/:version", {
    params: { name, version: options.version ?? motion.latestVersion },
  });
  if (options.out) await writeNamedFile(options.out, Buffer.from(version.source));
  const facts = columns([
    ["Motion", motion.name],
    ["Title", motion.title],
    ["State", motion.state],
    ...(motion.reason ? [["Reason", motion.reason]] : []),
    ["Version in use", inUse(motion)],
    ["Runs as", person(motion.author)],
    ...(motion.nextAt ? [["Next due", moment(motion.nextAt)]] : []),
    ...(motion.webhook ? [["Webhook", `${motion.webhook.url} (--json has its secret)`]] : []),
  ]);
  const source = options.out ? `Wrote ${options.out}` : quoted(version.source.trimEnd());
  return {
    json: { ...motion, version },
    text: `${facts}\n\n${inertLine(`Version ${version.version}, ${version.digest}`)}\n${source}`,
  };
}

export async function enable(name: string, options: { version?: string }): Promise<Answer> {
  const api = await signedIn();
  const version = options.version === undefined ? await newest(api, name) : Number(options.version);
  const json = await api.call("POST /commands/:name", { params: { name: "enable_motion" }, body: { name, version } });
  return { json, text: `Version ${version} of ${name} is on.` };
}

export async function takeOver(name: string): Promise<Answer> {
  const api = await signedIn();
  const json = await api.call("POST /commands/:name", { params: { name: "take_over_motion" }, body: { name } });
  return { json, text: `Version ${json.version} of ${name} is yours. To run it: countersign motions enable ${name}` };
}

export async function disable(name: string): Promise<Answer> {
  return {
    json: await (await signedIn()).call("POST /commands/:name", { params: { name: "disable_motion" }, body: { name } }),
    text: `${name} is off.`,
  };
}
