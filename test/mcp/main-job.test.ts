import { createHash } from "node:crypto";
import { describe, expect, it } from "vitest";
import { ask, assemble, file, filingsOf, onContent } from "../support/compliance/filing.ts";
import { samples } from "../support/compliance/samples.ts";
import {
  connectFromScratch,
  connectWithToken,
  LEGACY,
  listen,
  MODERN,
  modernRequest,
  post,
  refusalOf,
} from "../support/members/hosts.ts";
import { useProduct } from "../support/product/product.ts";

const product = useProduct();

describe.each([MODERN, LEGACY])("with the official client for %s", (era) => {
  it("connects, reads, assembles, waits for a reviewer and files once", async () => {
    const [acme, other] = await Promise.all([
      product.tenant({ documents: false }),
      product.tenant({ documents: false }),
    ]);
    const { author, reviewer, auditor } = acme;
    const second = product.replicas[1].url;
    const { client: host, token } = await connectFromScratch(author.mcpUrl(), author, era);
    const hostOnSecond = await connectWithToken(author.mcpUrl(second), token, era);

    const documents = samples("Acme");
    expect(documents).toHaveLength(9);
    for (const { slug, text, type } of documents) {
      const uri = `compliance://documents/${slug}`;
      const sha256 = createHash("sha256").update(text).digest("hex");
      expect((await author.upload(slug, text, { type })).body).toMatchObject({ uri, version: 1, sha256 });
      expect((await hostOnSecond.readResource({ uri })).contents).toMatchObject([{ uri, text, mimeType: type }]);
    }

    const risks = "compliance://documents/risk-register";
    const ours = await listen(await author.host({ base: second }), { resourceSubscriptions: [risks] });
    const policy = "compliance://documents/information-security-policy";
    const theirs = await listen(await other.author.host({ base: second }), { resourceSubscriptions: [risks, policy] });
    await author.upload("risk-register", "id,risk,owner\nR-1,Flood,Facilities\n", { type: "text/csv" });
    await expect.poll(() => ours.updated).toEqual([risks]);

    const draft = await assemble(host, { narrative: "## Summary\n\nA quiet quarter." });
    expect(onContent(draft.findings)).toMatchObject([{ code: "uncited", severity: "warning" }]);
    const approvalId = await ask(host, draft);
    expect(await filingsOf(auditor, draft.period)).toEqual([]);

    const request = `approvals://requests/${approvalId}`;
    const decision = await listen(await author.host({ base: second }), { resourceSubscriptions: [request] });
    expect((await reviewer.decide(approvalId, "approve")).body.state).toBe("approved");
    await expect.poll(() => decision.updated).toContain(request);
    expect(JSON.parse((await host.readResource({ uri: request })).contents[0].text).state).toBe("approved");

    const results = await Promise.all(
      Array.from({ length: 20 }, (_, index) => file(index % 2 ? host : hostOnSecond, draft)),
    );
    const [filing, ...more] = await filingsOf(auditor, draft.period);
    expect(more).toEqual([]);
    for (const { structuredContent } of results) {
      expect(structuredContent).toMatchObject({
        filing_id: filing.id,
        digest: draft.digest,
        approvers: [{ email: reviewer.email }],
      });
    }
    expect(results.filter((result) => !result._meta?.["countersign/repeat"])).toHaveLength(1);
    const filed = (await host.readResource({ uri: `compliance://filings/${filing.id}` })).contents[0].text;
    expect(createHash("sha256").update(filed).digest("hex")).toBe(draft.digest);
    expect((await auditor.get("/ledger/verification")).ok).toBe(true);

    const stranger = await other.reviewer2.host({ era });
    for (const uri of [risks, request, `compliance://drafts/${draft.draft_id}`, `compliance://filings/${filing.id}`]) {
      await expect(stranger.readResource({ uri })).rejects.toMatchObject({ code: -32602 });
    }
    expect((await stranger.listResources()).resources.map(({ uri }) => uri)).toEqual(["compliance://structure"]);
    expect(refusalOf(await file(stranger, draft)).code).toBe("not_found");
    for (const path of ["/filings", "/drafts", "/approvals"]) expect((await other.auditor.get(path)).items).toEqual([]);
    expect((await post(other.author.mcpUrl(), token, modernRequest("tools/list"))).status).toBe(401);
    // Their own later change arrives, and ours never did.
    await other.author.upload("information-security-policy", "# Theirs");
    await expect.poll(() => theirs.updated).toEqual([policy]);

    await Promise.all([host.close(), hostOnSecond.close()]);
  });
});
