import { signedIn } from "../sign-in/session.ts";
import { inertLine } from "../terminal/inert.ts";
import { table } from "../terminal/layout.ts";
import type { Answer } from "../terminal/print.ts";

export async function list(): Promise<Answer> {
  const items = await (await signedIn()).list("GET /summary-templates");
  const rows = items.map(({ command, template }) => [command, template]);
  return {
    json: { items },
    text: table(["COMMAND", "TEMPLATE"], rows, "Every summary is made from its command's schema."),
  };
}

export async function set(command: string, template: string): Promise<Answer> {
  const json = await (await signedIn()).call("PUT /summary-templates/:command", {
    params: { command },
    body: { template },
  });
  return { json, text: inertLine(`Requests for ${command} now read: ${json.template}`) };
}

export async function remove(command: string): Promise<Answer> {
  await (await signedIn()).send("DELETE /summary-templates/:command", { params: { command } });
  return { json: { command }, text: inertLine(`The summaries of ${command} are now made from its schema.`) };
}
