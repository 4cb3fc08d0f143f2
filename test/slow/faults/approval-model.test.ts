import fc from "fast-check";
import { expect, it, vi } from "vitest";
import { APPROVAL_STATES, type ApprovalState } from "#api";
import { useOwnGateway } from "../../support/product/gateway.ts";

const gateway = useOwnGateway(1);
const REVIEWERS = ["reviewer", "reviewer2", "reviewer3"];
const MEMBERS = ["author", ...REVIEWERS];

interface Request {
  id: string;
  state: ApprovalState;
  quorum: number;
  eligible: string[];
  approvals: string[];
  /** What each reviewer last reported of a lost outcome. */
  findings: Record<string, string>;
  hasResult?: boolean;
}

/** What the docs promise of one call, in as few words as they allow. */
class Model {
  /** Who holds their role. */
  rights = new Set(MEMBERS);
  quorum = 1;
  /** The latest. */
  request?: Request;
  /** The request whose call is with the service. */
  sending?: Request;
  sent = 0;

  is(...states: ApprovalState[]) {
    return states.includes(this.request?.state);
  }

  get approvers() {
    return this.request.eligible.filter((name) => this.rights.has(name));
  }

  get needed() {
    return Math.max(this.request.quorum, this.quorum);
  }

  /** A lost outcome is resolved on the request's terms, or on today's if too few of its approvers remain. */
  get resolution() {
    if (this.approvers.length >= this.needed) return { resolvers: this.approvers, quorum: this.needed };
    return { resolvers: REVIEWERS.filter((name) => this.rights.has(name)), quorum: this.quorum };
  }

  /** An open request follows its people and the stricter of its two rules. */
  review(seen: Set<string>) {
    if (!this.is("pending", "approved")) return;
    const { request, approvers, needed } = this;
    const losses = {
      "requester lost rights": !this.rights.has("author"),
      "approver lost rights": request.approvals.some((name) => !approvers.includes(name)),
      "quorum was raised": this.is("approved") && request.approvals.length < needed,
      "too few remain": approvers.length < needed,
    };
    const causes = Object.keys(losses).filter((name) => losses[name]);
    if (causes.length > 0) {
      request.state = "void";
      // Each must also be seen alone, or another could hide that the product misses it.
      seen.add(causes.join());
    } else if (request.approvals.length >= needed) {
      request.state = "approved";
      seen.add(`quorum of ${needed}`);
    }
  }
}

const seen = new Set<string>();
const ids: Record<string, string> = {};
/** Each history has an amount of its own. */
let amount = 0;
let bank;
let atBank: { answer(how): void; caller?: Promise<unknown> } | undefined;

const sentNow = () => bank.requests.filter(({ text }) => JSON.parse(text).amount === amount).length;
const codeOf = ({ status, body }) => (status === 200 ? "ok" : body.code);
const act = (model: Model, what: string) => gateway.tenant.author.api("POST", `/approvals/${model.request.id}/${what}`);
const backdate = (model: Model, column: string) =>
  gateway.product.sql(`update tenant.approvals set ${column} = now() where id = $1`, [model.request.id]);

async function configure(path: string, body) {
  expect(codeOf(await gateway.tenant.admin.api("PUT", path, body)), path).toBe("ok");
}

async function setRights(model: Model, name: string, holds: boolean) {
  const roles = holds ? [name === "author" ? "author" : "reviewer"] : ["auditor"];
  await configure(`/members/${ids[name]}/roles`, { roles });
  model.rights[holds ? "add" : "delete"](name);
  model.review(seen);
}

async function setQuorum(model: Model, quorum: number) {
  await configure("/rules/bank_pay", { quorum });
  model.quorum = quorum;
  model.review(seen);
}

/** After each command, the product must be in the model's state and have sent what the model has. */
function command(name: string, check: (model: Model) => unknown, run: (model: Model) => Promise<unknown>) {
  return fc.constant({
    toString: () => name,
    check: (model: Model) => Boolean(check(model)),
    async run(model: Model) {
      await run(model);
      expect(sentNow()).toBe(model.sent);
      if (!model.request) return;
      const { state } = await gateway.tenant.admin.get(`/approvals/${model.request.id}`);
      expect(state).toBe(model.request.state);
      seen.add(state);
    },
  });
}

function expectOpened(model: Model, reply, id: string, code: string) {
  const eligible = REVIEWERS.filter((name) => model.rights.has(name));
  if (eligible.length < model.quorum) return expect(codeOf(reply)).toBe("policy_denied");
  expect([codeOf(reply), id === model.request?.id]).toEqual([code, false]);
  model.request = { id, state: "pending", quorum: model.quorum, eligible, approvals: [], findings: {} };
}

const call = command(
  "call",
  (model) => !(model.is("approved") && model.sending),
  async (model) => {
    const caller = gateway.tenant.author.api("POST", "/commands/bank_pay", { amount });
    if (!model.rights.has("author")) return expect(codeOf(await caller)).toBe("policy_denied");
    model.review(seen);
    const { request } = model;
    if (model.is("approved")) {
      await vi.waitUntil(() => atBank, { timeout: 30_000, interval: 2 });
      atBank.caller = caller;
      request.state = "running";
      model.sending = request;
      return model.sent++;
    }
    const reply = await caller;
    const standing = {
      pending: "approval_required",
      running: "in_progress",
      unknown: "outcome_unknown",
      rejected: "approval_rejected",
      done: request?.hasResult ? "ok" : "approval_not_open",
    }[request?.state];
    if (!standing) return expectOpened(model, reply, reply.body.approvalId, "approval_required");
    expect([codeOf(reply), reply.body.approvalId ?? request.id]).toEqual([standing, request.id]);
  },
);

const decide = (name: string, decision: "approve" | "reject", when = (model: Model) => model.is("pending")) =>
  command(`${name}: ${decision}`, when, async (model) => {
    const { request } = model;
    const code = codeOf(await gateway.tenant[name].decide(request.id, decision));
    if (!model.approvers.includes(name)) return expect(code).toBe("not_eligible");
    const hasApproved = request.approvals.includes(name);
    if (hasApproved && decision === "approve") return expect(code).toBe("ok");
    if (hasApproved || !model.is("pending")) return expect(code).toBe("approval_not_open");
    expect(code).toBe("ok");
    if (decision === "reject") request.state = "rejected";
    else request.approvals.push(name);
    model.review(seen);
  });

const ANSWERS = {
  done: { body: {} },
  failed: { status: 422, body: {} },
  approved: { status: 401 },
  unknown: undefined,
};

async function answer(model: Model, state: keyof typeof ANSWERS) {
  const { caller } = atBank;
  atBank.answer(ANSWERS[state]);
  atBank = undefined;
  await caller;
  // An answer that outlived its lease counts. Once reviewers have resolved the request, only a success does.
  if (state === "done" && model.request !== model.sending && model.is("pending", "approved")) {
    expect((await gateway.tenant.admin.get(`/approvals/${model.request.id}`)).state).toBe("void");
    model.request = model.sending;
  }
  if (state === "done" || ["running", "unknown"].includes(model.sending.state))
    Object.assign(model.sending, { state, hasResult: true });
  if (state === "unknown") model.sending.hasResult = false;
  model.sending = undefined;
}

const resolve = (outcome: "done" | "failed") =>
  command(
    `resolve as ${outcome}`,
    (model) => model.is("unknown", "running") && model.rights.has("reviewer"),
    async (model) => {
      const { request, resolution } = model;
      for (const name of resolution.resolvers) {
        const code = codeOf(await gateway.tenant[name].resolve(request.id, outcome));
        expect(code).toBe(model.is("unknown") ? "ok" : "approval_not_open");
        if (!model.is("unknown")) return;
        request.findings[name] = outcome;
        if (resolution.resolvers.filter((one) => request.findings[one] === outcome).length >= resolution.quorum)
          return Object.assign(request, { state: outcome, hasResult: false });
      }
    },
  );

const isOpen = (model: Model) => model.is("pending", "approved");
const isLive = (model: Model) => model.is("pending", "approved", "running");
const times = (count: number, one) => Array(count).fill(one);

// Repeats and preconditions steer a short history towards the deep states.
const COMMANDS = [
  ...times(6, call),
  ...REVIEWERS.flatMap((name) => times(4, decide(name, "approve"))),
  decide("author", "approve"),
  decide("reviewer", "reject"),
  decide("reviewer2", "approve", (model) => model.request),
  ...Object.keys(ANSWERS).map((state: keyof typeof ANSWERS) =>
    command(
      `the service's answer makes it ${state}`,
      ({ sending }) => sending && (state !== "approved" || sending.state === "running"),
      (model) => answer(model, state),
    ),
  ),
  resolve("done"),
  resolve("failed"),
  ...MEMBERS.flatMap((name) => [
    command(
      `${name} loses rights`,
      (model) => isLive(model) && model.rights.has(name),
      (model) => setRights(model, name, false),
    ),
    ...times(
      2,
      command(
        `${name} regains rights`,
        (model) => !model.rights.has(name),
        (model) => setRights(model, name, true),
      ),
    ),
  ]),
  ...[1, 2, 3].map((quorum) =>
    command(
      `quorum of ${quorum}`,
      (model) =>
        isLive(model) && model.quorum !== quorum && REVIEWERS.filter((name) => model.rights.has(name)).length >= quorum,
      (model) => setQuorum(model, quorum),
    ),
  ),
  command(
    "withdraw",
    (model) => model.request,
    async (model) => {
      expect(codeOf(await act(model, "withdrawal"))).toBe(isOpen(model) ? "ok" : "approval_not_open");
      if (isOpen(model)) model.request.state = "withdrawn";
    },
  ),
  command("its time passes", isOpen, async (model) => {
    await backdate(model, "expires_at");
    model.request.state = "expired";
  }),
  command(
    "its lease ends",
    (model) => model.is("running"),
    async (model) => {
      await backdate(model, "lease_until");
      model.request.state = "unknown";
    },
  ),
  ...times(
    3,
    command(
      "ask again",
      (model) => model.is("rejected") && model.rights.has("author"),
      async (model) => {
        const reply = await act(model, "resubmission");
        expectOpened(model, reply, reply.body.id, "ok");
      },
    ),
  ),
  command(
    "press run",
    (model) => model.rights.has("author") && model.is("pending", "rejected", "withdrawn", "expired", "void", "failed"),
    async (model) => {
      expect(codeOf(await act(model, "run"))).toBe("approval_not_open");
    },
  ),
  ...times(
    3,
    command(
      "turn to another call",
      (model) => model.is("done") && !model.sending,
      async (model) => {
        amount++;
        Object.assign(model, { request: undefined, sent: 0 });
      },
    ),
  ),
];

it("follows the model of a request through all ten states, with quorums and loss of rights", async () => {
  const { tenant } = gateway;
  tenant.reviewer3 = await tenant.add("reviewer3", ["reviewer"]);
  for (const name of MEMBERS) ids[name] = await tenant[name].id();
  bank = await gateway.bank("bank", {
    "/payments": (_, response) =>
      new Promise((resolve) => {
        atBank = { answer: (how) => resolve(how ?? void response.destroy()) };
      }),
  });

  const history = fc.asyncProperty(fc.commands(COMMANDS, { maxCommands: 200, size: "max" }), async (commands) => {
    const model = new Model();
    amount++;
    for (const name of MEMBERS) await setRights(model, name, true);
    await setQuorum(model, 1);
    try {
      await fc.asyncModelRun(() => ({ model, real: {} }), commands);
    } finally {
      if (model.sending) await answer(model, "done");
    }
  });
  // The default seed reaches everything in two short histories. Another needs more runs, and shrinks what fails.
  const { MODEL_SEED, MODEL_RUNS } = process.env;
  await fc.assert(history, {
    seed: Number(MODEL_SEED || 11487),
    numRuns: Number(MODEL_RUNS || 2),
    endOnFailure: !MODEL_SEED,
  });

  const losses = ["requester lost rights", "approver lost rights", "quorum was raised", "too few remain"];
  expect([...APPROVAL_STATES, ...losses, "quorum of 2"].filter((wanted) => !seen.has(wanted))).toEqual([]);
  expect((await tenant.admin.get("/ledger/verification")).ok).toBe(true);
});
