import type { ApprovalView } from "#api";
import { decide, dismiss, resolve, viewApproval, withdraw } from "#approvals";
import type { Command } from "#catalog";
import { type Principal, Refusal } from "#core";
import type { MemberWrite } from "#identity";
import { routeCommand } from "#invoke";
import type { WriteTx } from "#ledger";
import type { KitContext } from "../context.ts";
import { batchCommand } from "./batch.ts";

/** A person is waiting, so these pass the tenant's other writes. */
const GOES_FIRST = true;

/** What a person does with a request, in the console or the CLI. Each answers with the request as it then stands. */
export function requestRouteCommands({ origin, commands }: KitContext, passkeyOrigin: string): Command[] {
  const change = (
    write: MemberWrite,
    id: string,
    work: (tx: WriteTx, member: Principal) => Promise<void>,
  ): Promise<ApprovalView> =>
    write(async (tx, member) => {
      await work(tx, member);
      return viewApproval(tx, member, id, origin);
    }, GOES_FIRST);
  return [
    routeCommand("POST /approvals/:id/decisions", "decide", (_by, { params: { id }, body }, { write }) =>
      change(write, id, (tx, member) => decide(tx, member, id, body, passkeyOrigin)),
    ),
    batchCommand(passkeyOrigin),
    routeCommand("POST /approvals/:id/resolution", "resolve", (_by, { params: { id }, body }, { write }) =>
      change(write, id, (tx, member) => resolve(tx, member, id, body, passkeyOrigin)),
    ),
    routeCommand("POST /approvals/:id/withdrawal", "withdraw", (_by, { params: { id } }, { write }) =>
      change(write, id, (tx, member) => withdraw(tx, member, id)),
    ),
    routeCommand("POST /approvals/:id/dismissal", "dismiss", (_by, { params: { id } }, { write }) =>
      change(write, id, (tx, member) => dismiss(tx, member, id)),
    ),
    routeCommand("POST /approvals/:id/resubmission", "ask again", async (by, { params, body }, { write }) => {
      if (!by.client.trusted) throw new Refusal("policy_denied", "Ask again in the console or the CLI.");
      const openRequest = await commands().invoker.prepareNewRequest(by, params.id, {
        inPerson: true,
        reason: body?.reason,
      });
      return write(async (tx, member) => viewApproval(tx, member, (await openRequest(tx, member)).id, origin));
    }),
  ];
}
