import { viewKits } from "#admin";
import { onePage } from "#core";
import { checkWorkflow, listWorkflows } from "#kits";
import { readPromptUse } from "#mcp";
import {
  listRuns,
  requireModel,
  requireVersion,
  viewMotion,
  viewMotions,
  viewRun,
  viewStep,
  viewVersion,
} from "#motions";
import type { Services } from "../../services.ts";
import { found, type ReadsUnder } from "./request.ts";

/** Kits, prompts and motions. */
export const workflowReads = ({
  catalog,
  motions,
}: Services): ReadsUnder<"kits" | "workflows" | "prompt-use" | "motions" | "runs" | "model"> => ({
  "GET /kits": async ({ read }) => onePage(await read(viewKits)),
  "GET /kits/:name": async ({ params, read }) =>
    found(
      (await read(viewKits)).find(({ name }) => name === params.name),
      "kit",
    ),
  "GET /workflows/:name": async ({ params, read }) =>
    found(
      (await read(listWorkflows)).find(({ name }) => name === params.name),
      "workflow",
    ),
  "GET /workflows": async ({ read }) => onePage(await read(listWorkflows)),
  "POST /workflows/:name/check": ({ by, body }) => checkWorkflow(catalog, by, body),
  "GET /prompt-use": ({ query, read }) => read((tx) => readPromptUse(tx, query)),
  "GET /motions": async ({ by, read }) => onePage(await read((tx) => viewMotions(tx, by.memberId))),
  "GET /motions/:name": ({ by, params, read }) => read((tx) => viewMotion(tx, motions, by, params.name)),
  "GET /motions/:name/versions/:version": ({ params, read }) =>
    read((tx) => viewVersion(tx, params.name, params.version)),
  "GET /motions/:name/runs": ({ by, params, query, read }) =>
    read(async (tx) => listRuns(tx, by, (await requireVersion(tx, params.name)).name, query)),
  "GET /runs/:id": ({ by, params, read }) => read((tx) => viewRun(tx, by, params.id)),
  "GET /runs/:id/step": ({ by, params, query, read }) => read((tx) => viewStep(tx, by, params.id, query.path)),
  "GET /model": ({ read }) => read(requireModel),
});
