import { describe, expect, it } from "vitest";
import { approved as approvedDraft, file, filingsOf } from "../support/compliance/filing.ts";
import { LEGACY, MODERN, refusalOf } from "../support/members/hosts.ts";
import { useGateway } from "../support/product/gateway.ts";
import { said } from "../support/upstreams/mcp-upstream.ts";

const gateway = useGateway();
const { product, approved } = gateway;
const NOTICE = /^This call had already run, at 20\d\d-\S+Z, and did not run again\./;

/** A server with one switch, and a host that has listed its tools, so that it checks results against their schemas. */
async function switchboard(name: string, outputSchema?, era = MODERN) {
  const values = [];
  const run = ({ value }) => {
    values.push(value);
    return { ...said("Successfully wrote"), structuredContent: { wrote: value } };
  };
  const upstream = await gateway.upstream({ tools: { write: { run, outputSchema } } });
  await gateway.register(name, { kind: "mcp", url: upstream.url });
  const host = await gateway.tenant.author.host({ era });
  await host.listTools();
  const write = (value) => host.callTool({ name: `${name}_write`, arguments: { value } });
  const again = (approval_id, reason?) => host.callTool({ name: "request_again", arguments: { approval_id, reason } });
  const ran = async (value) => {
    const id = await approved(`${name}_write`, { value });
    expect((await write(value)).content).toEqual(said("Successfully wrote").content);
    return id;
  };
  return { values, write, again, ran };
}

it("sends the input as the reviewer saw it, whatever order the second call gives its keys in", async () => {
  const upstream = await gateway.upstream({ tools: { steps: { run: () => said("") } } });
  await gateway.register("order", { kind: "mcp", url: upstream.url });
  const id = await approved("order_steps", { backup: true, delete: true });
  const shown = (await gateway.tenant.reviewer.get(`/approvals/${id}`)).request.input;
  await gateway.tenant.author.api("POST", "/commands/order_steps", { delete: true, backup: true });
  expect(upstream.calls("steps").map(({ params }) => JSON.stringify(params.arguments))).toEqual([
    JSON.stringify(shown),
  ]);
});

describe("a repeat", () => {
  it.each([MODERN, LEGACY])(
    "says so first, in text and structure, and a new run can be asked for (%s)",
    async (era) => {
      const { reviewer } = gateway.tenant;
      const { values, write, again, ran } = await switchboard(`s${era.slice(0, 4)}`, undefined, era);
      const first = await ran("on");
      await ran("off");
      const repeat = await write("on");
      expect(repeat.isError).toBeFalsy();
      expect(repeat).toMatchObject({
        content: [{ text: expect.stringMatching(NOTICE) }, { text: "Successfully wrote" }],
        structuredContent: {
          wrote: "on",
          countersign_repeat: expect.stringContaining(`request_again with the approval_id ${first}`),
        },
        _meta: { "countersign/repeat": true },
      });

      const { approval_id: second, state } = (await again(first, "It was turned off since.")).structuredContent;
      expect([state, (await again(first)).structuredContent.approval_id]).toEqual(["pending", second]);
      expect(await reviewer.get(`/approvals/${second}`)).toMatchObject({
        title: expect.stringMatching(/, again$/),
        alreadyRan: { approvalId: first, at: (await reviewer.get(`/approvals/${first}`)).closedAt },
        requesterReason: "It was turned off since.",
      });
      expect(refusalOf(await write("on"))).toMatchObject({ code: "approval_required", approvalId: second });
      expect(values).toEqual(["on", "off"]);
      await reviewer.decide(second, "approve");
      expect((await write("on")).structuredContent).toEqual({ wrote: "on" });
      expect((await write("on")).content[0].text).toContain(second);
      expect(values).toEqual(["on", "off", "on"]);
    },
  );

  it.each([
    ["open", {}, ["countersign_repeat", "wrote"]],
    ["closed", { additionalProperties: false }, ["wrote"]],
    ["counted", { maxProperties: 1 }, ["wrote"]],
  ])("still fits a server's %s output schema", async (name, limit, keys) => {
    const { write, ran } = await switchboard(name, {
      type: "object",
      properties: { wrote: { type: "string" } },
      ...limit,
    });
    await ran("on");
    const { content, structuredContent } = await write("on");
    expect([content[0].text, Object.keys(structuredContent)]).toEqual([expect.stringMatching(NOTICE), keys]);
  });

  it("of a filing says so in its structure too, and nobody can have it made twice", async () => {
    const { author, reviewer } = await product.tenant({ cast: { author: ["author"], reviewer: ["reviewer"] } });
    const host = await author.host();
    await host.listTools();
    const draft = await approvedDraft(host, reviewer);
    expect((await file(host, draft)).structuredContent.countersign_repeat).toBeUndefined();
    const { content, structuredContent } = await file(host, draft);
    for (const text of [content[0].text, structuredContent.countersign_repeat]) expect(text).toMatch(NOTICE);
    expect(structuredContent.countersign_repeat).toContain("never run a second time");

    const asked = await host.callTool({ name: "request_again", arguments: { approval_id: draft.approvalId } });
    expect(refusalOf(asked).code).toBe("already_filed");
    expect((await author.api("POST", `/approvals/${draft.approvalId}/resubmission`)).body.code).toBe("already_filed");
    expect(await filingsOf(author, draft.period)).toHaveLength(1);
  });
});

describe("asking for a second run", () => {
  it("does not get a host past a rejection, which the requester in person may ask about again", async () => {
    const { author, reviewer } = gateway.tenant;
    const { values, write, again, ran } = await switchboard("refused");
    const first = await ran("on");
    const second = (await author.api("POST", `/approvals/${first}/resubmission`, { reason: "Once more." })).body.id;
    await reviewer.decide(second, "reject", { comment: "Once is enough." });
    for (const answer of [await again(first), await again(second), await write("on")])
      expect(refusalOf(answer)).toMatchObject({ code: "approval_rejected", approvalId: second });

    const third = (await author.api("POST", `/approvals/${second}/resubmission`)).body;
    expect(third).toMatchObject({ state: "pending", alreadyRan: { approvalId: first } });
    await author.api("POST", `/approvals/${third.id}/withdrawal`);
    expect(values).toEqual(["on"]);
  });

  it("is named as the way on from a second request that was withdrawn, since the call is then a repeat", async () => {
    const { author } = gateway.tenant;
    const { write, again, ran } = await switchboard("dropped");
    const { approval_id } = (await again(await ran("on"))).structuredContent;
    await author.api("POST", `/approvals/${approval_id}/withdrawal`);
    expect((await author.api("POST", "/commands/get_approval", { approval_id })).body.next).toContain("request_again");
    expect((await write("on")).content[0].text).toMatch(NOTICE);
  });

  it("is for the requester alone, and for a request that is done", async () => {
    const { reviewer2, admin } = gateway.tenant;
    const { again, ran } = await switchboard("own");
    const id = await ran("on");
    for (const other of [reviewer2, admin])
      expect((await other.api("POST", "/commands/request_again", { approval_id: id })).body.code).toBe("policy_denied");
    expect(refusalOf(await again(await approved("own_write", { value: "off" }))).code).toBe("conflict");
    expect(refusalOf(await again("nothing")).code).toBe("not_found");
  });
});
