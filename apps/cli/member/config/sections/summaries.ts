import { z } from "zod";
import { TemplateText } from "#api";
import { templateProblem } from "#approvals";
import { label } from "#core";
import type { Api } from "../../api.ts";
import { unlessMissing } from "../../failure.ts";
import type { Section, Step } from "../section.ts";

async function held(api: Api): Promise<Map<string, string>> {
  return new Map((await api.list("GET /summary-templates")).map(({ command, template }) => [command, template]));
}

export const summaries: Section<Record<string, string>> = {
  key: "summaries",
  schema: z.record(label, TemplateText),

  read: async ({ api }) => Object.fromEntries(await held(api)),

  async plan(wanted, { api, prune, earlier, fault }) {
    const current = await held(api);
    // A command's schema is known only once its provider or kit is there. The server checks the template then.
    const needs = earlier.filter(
      ({ action, path: [section], last }) =>
        (section === "providers" && action !== "remove") || (section === "kits" && !last),
    );
    const steps: Step[] = [];
    for (const [command, template] of Object.entries(wanted)) {
      const [path, params, before] = [["summaries", command], { command }, current.get(command)];
      if (before === template) continue;
      const described =
        needs.length === 0 &&
        (await api.call("GET /commands/:name", { params: { name: command } }).catch(unlessMissing));
      const problem = described && templateProblem(template, described.inputSchema);
      if (problem) fault(path, problem);
      const apply = (): Promise<unknown> => api.call("PUT /summary-templates/:command", { params, body: { template } });
      steps.push({ action: before ? "change" : "add", path, detail: template, before, after: template, needs, apply });
    }
    for (const command of prune ? current.keys() : []) {
      if (Object.hasOwn(wanted, command)) continue;
      const apply = (): Promise<unknown> => api.send("DELETE /summary-templates/:command", { params: { command } });
      steps.push({ action: "remove", path: ["summaries", command], before: current.get(command), apply });
    }
    return steps;
  },
};
