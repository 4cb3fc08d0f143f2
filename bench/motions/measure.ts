import { countTokens } from "gpt-tokenizer";
import { expect, onTestFinished, test } from "vitest";
import { motionsOf } from "../../test/support/motions/motions.ts";
import { useOwnGateway } from "../../test/support/product/gateway.ts";
import { startModel } from "../../test/support/upstreams/model.ts";
import { example, useStandIns } from "../../test/support/upstreams/stand-ins.ts";
import { report } from "../report.ts";
import { transcripts } from "./transcripts.ts";

const SIZES = { accounts: 2_000, opportunities: 10_000, incidents: 300 };

const gateway = useOwnGateway(1);
useStandIns(gateway, SIZES);
const motions = motionsOf(gateway);

test("the input tokens of one run of renewal-risk, and of tool calls for the same job", async () => {
  const { admin, author } = gateway.tenant;
  const model = await startModel([{ calls: [] }]);
  onTestFinished(model.stop);
  expect((await model.setFor(admin)).status).toBe(200);
  const definition = await example("renewal-risk");
  await motions.enable(definition);

  const id = await motions.start(definition.name);
  await expect.poll(async () => (await author.get(`/runs/${id}`)).endedAt, { timeout: 120_000 }).not.toBeNull();
  const { state, output, createdAt, endedAt } = await author.get(`/runs/${id}`);
  expect([state, model.requests.length]).toEqual(["done", 1]);
  // The messages' text, which holds the schema of the answer.
  const [{ messages }] = model.requests;
  const run = countTokens(messages.map(({ content }) => content).join("\n"));

  const reads = definition.steps.filter((step) => step.run);
  const [closing, urgent] = await Promise.all(reads.map((step) => author.get(`/runs/${id}/step?path=${step.id}`)));
  const tools = await Promise.all(
    reads.map(async (step) => {
      const { name, description, inputSchema } = await author.get(`/commands/${step.run}`);
      return JSON.stringify({ name, description, inputSchema });
    }),
  );
  const task = [
    definition.description,
    definition.steps.at(-1).judge.instructions,
    "List what is unmatched or ambiguous.",
  ];
  const ways = await transcripts([...task, ...tools].join("\n"), motions.command, closing.input, urgent.input);
  const beside = ({ tokens, requests }) =>
    `${tokens.toLocaleString("en")} in ${requests} requests: 1/${(tokens / run).toFixed(1)}`;

  report({
    "Accounts; opportunities; incidents": Object.values(SIZES).join("; "),
    "Opportunities closing; open priority-one incidents; renewals at risk": [
      closing.output.records,
      urgent.output.records,
      output.at_risk,
    ]
      .map((list) => list.length)
      .join("; "),
    "One run, in seconds": (Date.parse(endedAt) - Date.parse(createdAt)) / 1000,
    "One run, in input tokens": run,
    "Tool calls that read both lists": beside(ways.direct),
    "Tool calls that read the matches, and the rest as ids": beside(ways.frugal),
    "Tool calls that read only the matches, and so report no unmatched opportunity": beside(ways.matchesOnly),
  });
});
