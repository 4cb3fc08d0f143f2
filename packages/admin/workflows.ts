import { z } from "zod";
import { declaredBy } from "#api";
import { CATALOG_URI, type Command } from "#catalog";
import { digestOf, MAX_WORKFLOWS, Refusal } from "#core";
import { sql } from "#db";
import { writeCommand } from "#invoke";
import { checkWorkflow, type KitContext, listWorkflows } from "#kits";
import { append } from "#ledger";

const subjectOf = (name: string): string => `${CATALOG_URI}workflows/${name}`;

export const workflowCommands = ({ ledger }: KitContext): Command[] => [
  writeCommand({
    ...declaredBy("PUT /workflows/:name"),
    title: "Add or change a workflow",
    description: "Checks a prompt of the tenant's own, and offers it to hosts.",
    permission: "administer",
    async prepare(by, { name, workflow }, catalog) {
      const isOwn = (await ledger.read(by.tenantId, listWorkflows)).some((one) => one.name === name);
      if (!isOwn && (await catalog.prompts(by)).some((prompt) => prompt.name === name)) {
        throw new Refusal("conflict", `A kit or a provider has a prompt ${name}. Choose another name.`, {
          faults: [{ field: "name", message: "a kit or a provider has a prompt of that name. Choose another." }],
        });
      }
      const { tokens, problems } = await checkWorkflow(catalog, by, workflow);
      if (problems.length > 0)
        throw new Refusal("invalid_input", `The workflow was not saved. ${problems.join(" ")}`, { problems, tokens });
      return tokens;
    },
    async run(tx, by, { name, workflow }, tokens) {
      const others = (await listWorkflows(tx)).filter((one) => one.name !== name);
      if (others.length >= MAX_WORKFLOWS)
        throw new Refusal("conflict", `A tenant can have at most ${MAX_WORKFLOWS} workflows.`);
      const changed = await tx.run(sql`
        insert into tenant.workflows as known (name, workflow, tokens) values (${name}, ${workflow}, ${tokens})
        on conflict (tenant_id, name) do update set workflow = excluded.workflow, tokens = excluded.tokens
          where known.workflow <> excluded.workflow`);
      if (changed > 0)
        await append(tx, by, {
          type: "workflow.changed",
          subject: subjectOf(name),
          data: { digest: digestOf(workflow) },
        });
      return { name, tokens };
    },
  }),
  writeCommand({
    ...declaredBy("DELETE /workflows/:name"),
    title: "Remove a workflow",
    description: "Takes a prompt of the tenant's own away from hosts.",
    permission: "administer",
    output: z.object({ name: z.string() }),
    async run(tx, by, { name }) {
      if ((await tx.run(sql`delete from tenant.workflows where name = ${name}`)) === 0)
        throw new Refusal("not_found", "There is no such workflow.");
      await append(tx, by, { type: "workflow.removed", subject: subjectOf(name) });
      return { name };
    },
  }),
];
