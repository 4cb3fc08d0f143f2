import { randomUUID } from "node:crypto";
import type { Policy, PolicyRule } from "#api";
import { covers, type Json, LISTING_CACHE_BYTES, MAX_CHECK_MS, MAX_LISTING_MS, Refusal, TenantCache } from "#core";
import { inThread, inTurn, isWithin, type Parcel, parcelOf, TaskFailed } from "#threads";
import { Judge, type Member, type Question, type Ruling, SIGHT, type Step, sourcesOf, type Target } from "./judge.ts";
import { areSimple, isQuick } from "./quick.ts";

export interface Verdict {
  steps: Step[];
  denial: Step | undefined;
  /** A rule asks for an approval. */
  gated: boolean;
  /** The rules that apply. */
  rules: PolicyRule[];
}

/** The time that is left for the rules of one call, or of one listing. Waiting for a thread takes none of it. */
export interface Budget {
  leftMs: number;
}

export const callBudget = (): Budget => ({ leftMs: MAX_CHECK_MS });
export const listingBudget = (): Budget => ({ leftMs: MAX_LISTING_MS });

const QUICK_POLICY_CHARS = 2_000;
// The number of targets times the policy's length.
const QUICK_LISTING_STEPS = 50_000;

const listings = new TenantCache<string>({ maxBytes: LISTING_CACHE_BYTES });

const factsOf = ({ memberId, kind, name, email, roles, groups }: Member): Member => ({
  memberId,
  kind,
  name,
  email,
  roles,
  groups,
});

/** Whether every policy gives these two the same verdicts. */
export const areAlike = (one: Member, other: Member): boolean =>
  JSON.stringify(factsOf(one)) === JSON.stringify(factsOf(other));

const readsInput = ({ require, approvalWhen, hideFields, maxRows }: PolicyRule): boolean =>
  Boolean(require || approvalWhen || hideFields?.length || maxRows);

/** Evaluates one provider's policy: on the event loop if that is surely quick, and otherwise in a thread. */
export class PolicyEvaluator {
  readonly provider: string;
  readonly #tenantId: string;
  readonly #policy: Policy;
  readonly #listIds = new WeakMap<Target[], string>();
  /** Set, at first use, if the policy is short and simple. */
  #quick: { judge: Judge; chars: number } | false | undefined;

  #readsPerson: boolean | undefined;

  /** With `casesOf`, a call about several things is allowed only if a call about each one would be. */
  constructor(
    { tenantId, name, policy }: { tenantId: string; name: string; policy: Policy },
    private readonly casesOf: (input: Json) => Json[] = () => [],
  ) {
    this.provider = name;
    this.#tenantId = tenantId;
    this.#policy = policy;
  }

  /** The fields that any rule hides from anyone. */
  get hiddenFields(): string[] {
    return this.#policy.rules.flatMap(({ hideFields = [] }) => hideFields);
  }

  /** The fields that are hidden from a member. A rule counts unless it is known to be for others. */
  async hiddenFrom(member: Member, target: Target): Promise<string[]> {
    const { steps } = await this.explain(member, target);
    const skipped = new Set(steps.filter(({ outcome }) => outcome === "skipped").map(({ rule }) => rule));
    return this.#policy.rules.flatMap(({ name, hideFields = [] }) => (skipped.has(name) ? [] : hideFields));
  }

  /** With no input, the verdict says whether the member may see the target. It ends at the first denial. */
  evaluate(member: Member, target: Target, input?: Json, budget = callBudget()): Promise<Verdict> {
    return this.#ask(member, target, input, budget);
  }

  /** A verdict with a step for every rule. */
  explain(member: Member, target: Target, input?: Json): Promise<Verdict> {
    return this.#ask(member, target, input, callBudget(), { isThorough: true });
  }

  /** Whether a rule asks for an approval of some calls of the target. */
  mayGate({ names }: Target): boolean {
    return this.#policy.rules.some(({ approvalWhen, commands }) => approvalWhen && covers(commands, names));
  }

  async allows(member: Member, target: Target): Promise<boolean> {
    return !(await this.evaluate(member, target)).denial;
  }

  /** Gives the verdict on a call that is allowed, and refuses one that is denied. */
  async admit(member: Member, target: Target, input?: Json, budget = callBudget()): Promise<Verdict> {
    const { mended, ...verdict } = await this.#ask(member, target, input, budget, { mend: input });
    if (!verdict.denial) return verdict;
    const { rule, detail } = verdict.denial;
    const passes = mended && !(await this.evaluate(member, target, mended, budget)).denial;
    throw new Refusal("policy_denied", `Nothing ran: the rule "${rule}" of ${this.provider} refuses this. ${detail}`, {
      rule,
      ...(passes && { suggestedInput: mended }),
    });
  }

  /** One letter of `SIGHT` for each target. The answer is kept for this very list, which must not change. */
  async sights(member: Member, targets: Target[], budget = listingBudget()): Promise<string> {
    const id = this.#listIds.get(targets) ?? randomUUID();
    this.#listIds.set(targets, id);
    const key = `${id} ${JSON.stringify(factsOf(member))}`;
    const known = listings.get(this.#tenantId, key);
    if (known !== undefined) return known;
    const sights = await this.#sights(member, targets, budget);
    return budget.leftMs > 0 ? listings.set(this.#tenantId, key, sights) : sights;
  }

  /** The items whose targets the member may see. */
  async visible<T>(member: Member, items: T[], targetOf: (item: T) => Target, budget = listingBudget()): Promise<T[]> {
    const sights = await this.#sights(member, items.map(targetOf), budget);
    return items.filter((_, at) => sights[at] !== SIGHT.hidden);
  }

  /** For each target, the rules that apply to the member's calls of it, or null if they cannot call it at all. */
  async applying(member: Member, targets: Target[]): Promise<(PolicyRule[] | null)[]> {
    const parcels = { targets: await parcelOf(this.#tenantId, targets) };
    const asked = this.#inThread<(number[] | null)[]>(
      "applying",
      { member: factsOf(member) },
      listingBudget(),
      parcels,
    );
    const places = await asked.catch((error: unknown) => {
      if (!(error instanceof TaskFailed)) throw error;
      throw new Refusal("conflict", `The rules of ${this.provider} could not be worked out: ${error.message}.`);
    });
    return places.map((applied) => applied?.map((at) => this.#policy.rules[at] as PolicyRule) ?? null);
  }

  /** A text that is the same for members to whom the same rules apply. */
  likenessOf(member: Member): string {
    this.#readsPerson ??= this.#policy.rules.some(({ who = "" }) => /\bmember\b(?!\.(kind|roles|groups)\b)/.test(who));
    return JSON.stringify(this.#readsPerson ? factsOf(member) : [member.kind, member.roles, member.groups]);
  }

  /** Whether it is worth asking the service for its resources on this member's behalf. */
  async mayAllowResources(member: Member, budget?: Budget): Promise<boolean> {
    const examples = this.#policy.rules
      .flatMap(({ access, commands }) => (access === "allow" ? commands : []))
      .map((pattern) => (pattern.startsWith("*") ? "resource:" : "") + pattern.replaceAll("*", ""))
      .filter((name) => name.startsWith("resource:"));
    const targetOf = (name: string): Target => ({ names: [name], key: name, effect: "read" });
    return (await this.visible(member, [...new Set(examples)], targetOf, budget)).length > 0;
  }

  #quickJudge(): Promise<{ judge: Judge; chars: number } | false> {
    const policy = this.#policy;
    return inTurn(this.#tenantId, () => {
      this.#quick ??= isWithin(policy, QUICK_POLICY_CHARS) &&
        areSimple(policy.rules.flatMap(sourcesOf)) && {
          judge: new Judge(this.provider, policy),
          chars: JSON.stringify(policy).length,
        };
      return this.#quick;
    });
  }

  async #inThread<T>(task: string, given: object, budget: Budget, more: Record<string, Parcel> = {}): Promise<T> {
    const parcels = { ...more, policy: await parcelOf(this.#tenantId, this.#policy) };
    const asked = { ...given, provider: this.provider, leftMs: budget.leftMs };
    const done = await inThread<{ value: T; spentMs: number }>(this.#tenantId, ["policy", task], asked, { parcels });
    budget.leftMs -= done.spentMs;
    return done.value;
  }

  async #sights(member: Member, targets: Target[], budget: Budget): Promise<string> {
    if (targets.length === 0) return "";
    const quick = this.#quick ?? (await this.#quickJudge());
    if (quick && targets.length * quick.chars <= QUICK_LISTING_STEPS)
      return inTurn(this.#tenantId, () => quick.judge.sights(member, targets, Infinity));
    const parcels = { targets: await parcelOf(this.#tenantId, targets) };
    return this.#inThread<string>("sights", { member: factsOf(member) }, budget, parcels).catch((error: unknown) => {
      if (!(error instanceof TaskFailed)) throw error;
      budget.leftMs = 0;
      return SIGHT.hidden.repeat(targets.length);
    });
  }

  async #ask(
    member: Member,
    target: Target,
    given: Json | undefined,
    budget: Budget,
    { mend, isThorough }: Pick<Question, "mend" | "isThorough"> = {},
  ): Promise<Verdict & Pick<Ruling, "mended">> {
    const { rules } = this.#policy;
    const input = rules.some(readsInput) ? given : undefined;
    const each = input ? this.casesOf(input) : [];
    const cases = (input && each.length === 0 ? [input] : each).map((one) => ({
      input: one,
      values: target.values?.(one),
    }));
    const question = { member: factsOf(member), target, cases, mend: input && mend, isThorough };
    const quick = this.#quick ?? (await this.#quickJudge());
    const { steps, applied, mended } = await (quick && isQuick(quick.chars, each.length > 0 ? each : input)
      ? inTurn(this.#tenantId, () => quick.judge.rule(question, Infinity))
      : this.#inThread<Ruling>("rule", { question }, budget).catch(deniedBy));
    return {
      steps,
      denial: steps.find(({ outcome }) => outcome === "denies"),
      gated: steps.some(({ outcome }) => outcome === "gates"),
      rules: applied.map((at) => rules[at] as PolicyRule),
      mended,
    };
  }
}

function deniedBy(error: unknown): Ruling {
  if (!(error instanceof TaskFailed)) throw error;
  const detail = `The rules could not be worked out, which denies: ${error.message}.`;
  return { steps: [{ rule: "default deny", outcome: "denies", detail }], applied: [] };
}
