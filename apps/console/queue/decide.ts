import type { BatchDecision, DecisionOutcome } from "#api";
import { ApiError, apiWith } from "../api/client.ts";
import { queries } from "../api/queries.ts";
import type { Approval, Me } from "../api/shapes.ts";
import { signDecision } from "../review/passkey.ts";
import { freshToken } from "../session/fresh-token.ts";
import { signIn, type Token } from "../session/oauth.ts";
import { type Slot, slot } from "../session/storage.ts";

export interface Batch {
  approvals: Approval[];
  decision: BatchDecision["decision"];
  comment: string;
}

export type Decided = Omit<DecisionOutcome, "id"> & { approval: Approval };

/** What a reviewer has ticked and typed. It is kept through a sign-in and a reload. */
export interface Choice {
  ids: string[];
  comment: string;
  /** A button was pressed, and the browser left to sign in. */
  interrupted?: boolean;
}

export const keptChoice = (me: Me): Slot<Choice> => slot(`queue.${me.id}`);

/** Each approval that needs one gets its own signature. After one is refused, the passkey is not asked again. */
async function send(token: Token, { approvals, decision, comment }: Batch): Promise<Decided[]> {
  const decisions: BatchDecision[] = [];
  let unsigned: Error | undefined;
  for (const { id, digest, terms } of approvals) {
    if (decision === "reject" || !terms.requirePasskey) decisions.push({ id, digest, decision, comment });
    else if (!unsigned) {
      try {
        const passkey = await signDecision(token, { approvalId: id, digest, decision });
        decisions.push({ id, digest, decision, comment, passkey });
      } catch (error) {
        unsigned = error as Error;
      }
    }
  }
  const { items } = await apiWith(token).call("POST /approvals/decisions", { body: { decisions } });
  return approvals.map((approval) => ({
    ...(items.find(({ id }) => id === approval.id) ?? { ok: false, detail: unsigned?.message }),
    approval,
  }));
}

/** Without a fresh sign-in, the browser leaves for one. Nothing is sent on the way back until the button is pressed again. */
export async function decideAll(me: Me, batch: Batch): Promise<Decided[]> {
  const choice = { ids: batch.approvals.map(({ id }) => id), comment: batch.comment };
  keptChoice(me).write({ ...choice, interrupted: true });
  try {
    const decided = await send(await freshToken(me), batch);
    // A refusal may come of a changed rule, so such a request is read again.
    for (const { approval } of decided) queries.removeQueries({ queryKey: ["queued", approval.id] });
    return decided;
  } catch (error) {
    if (error instanceof ApiError && error.status === 401)
      return signIn({ tenant: me.tenant.slug, toDecide: true, email: me.email });
    keptChoice(me).write(choice);
    throw error;
  }
}
