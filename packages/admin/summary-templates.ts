import { declaredBy, SummaryTemplate } from "#api";
import { deleteSummaryTemplate, findSummaryTemplate, saveSummaryTemplate, templateProblem } from "#approvals";
import type { Command } from "#catalog";
import { Refusal } from "#core";
import { controlCommand } from "#invoke";

const invalid = (field: string, problem: string): Refusal =>
  new Refusal("invalid_input", `${field}: ${problem}`, { field });

/** Any change of a template loosens control, because it chooses what reviewers read first. */
export const summaryTemplateCommands = (): Command[] => [
  controlCommand({
    ...declaredBy("PUT /summary-templates/:command"),
    title: "Set a summary's template",
    description: "Sets the line by which reviewers tell a command's requests apart. It applies to open requests too.",
    async prepare(by, { command: name, template }, catalog) {
      const command = await catalog.command(by, name);
      if (!command || (command.effect !== "consequential" && command.provider === null))
        throw invalid("command", `${name} is neither a consequential command nor a provider's.`);
      const problem = templateProblem(template, command.inputSchema);
      if (problem) throw invalid("template", problem);
      return undefined;
    },
    async loosens(tx, _by, { command, template }) {
      const templateNow = (await findSummaryTemplate(tx, command))?.template ?? null;
      return template === templateNow
        ? undefined
        : { title: `Change the summary of ${command}`, facts: { templateNow } };
    },
    async run(tx, by, template) {
      await saveSummaryTemplate(tx, by, template);
      return template;
    },
  }),
  controlCommand({
    ...declaredBy("DELETE /summary-templates/:command"),
    title: "Delete a summary's template",
    description: "The summaries of the command's requests are then made from its schema.",
    output: SummaryTemplate.pick({ command: true }),
    async loosens(tx, _by, { command }) {
      const stored = await findSummaryTemplate(tx, command);
      return stored && { title: `Delete the summary template of ${command}`, facts: { templateNow: stored.template } };
    },
    async run(tx, by, { command }) {
      await deleteSummaryTemplate(tx, by, command);
      return { command };
    },
  }),
];
