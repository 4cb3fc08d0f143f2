import { randomBytes } from "node:crypto";
import { z } from "zod";
import { declaredBy, SavedSiem, type SiemInput, SiemSettings } from "#api";
import type { Command } from "#catalog";
import { digestOf, Refusal } from "#core";
import { sql, type Tx } from "#db";
import type { Keyring } from "#identity";
import { controlCommand, routeCommand } from "#invoke";
import { append } from "#ledger";
import { findSiem, noSiem, type SiemDestination, type SiemSetup, streamIn } from "./store.ts";

const SIEM_URI = "countersign://siem";

/** Stores the address and the header, and gives an input for `set_siem` without them, since reviewers may see it. */
async function stage(tx: Tx, keyring: Keyring, given: SiemInput): Promise<SiemSetup> {
  const current = await findSiem(tx);
  const stored = await tx.all<{ id: string; sealed: string }>(sql`select id, sealed from tenant.siem_destinations`);
  const sealed = stored.find(({ id }) => id === current?.destinationId)?.sealed;
  const held: SiemDestination | undefined = sealed && JSON.parse(await keyring.open<string>(sealed));
  const url = given.url ?? held?.url;
  if (!url) throw new Refusal("invalid_input", "url: is required.");
  const { origin, username, password } = new URL(url);
  if (username || password)
    throw new Refusal("invalid_input", "url: a user name or password in it would not be sent. Use the header.");
  // A stored header is never sent to another origin.
  const { header = origin === current?.origin ? (held?.header ?? null) : null } = given;
  const destination = JSON.stringify({ url, header } satisfies SiemDestination);
  const destinationId = await keyring.idOf(destination, `siem ${tx.tenantId}`, stored);
  const headerName = header?.name ?? null;
  await tx.run(sql`
    insert into tenant.siem_destinations (id, origin, header_name, sealed)
    values (${destinationId}, ${origin}, ${headerName}, ${await keyring.seal(destination)}) on conflict do nothing`);
  return { origin, headerName, format: given.format ?? current?.format ?? "array", destinationId };
}

export const saveSiemCommand = (keyring: Keyring): Command =>
  routeCommand("PUT /siem", "set the SIEM", async (_by, { body }, { write, invoke }) =>
    SavedSiem.parse(await invoke("set_siem", await write((tx) => stage(tx, keyring, body)))),
  );

/** A reviewer is shown the origin, so it must be that of the destination. */
async function requireStaged(tx: Tx, { destinationId, origin, headerName }: SiemSetup): Promise<void> {
  const staged = await tx.maybeOne(sql`
    select id from tenant.siem_destinations
    where id = ${destinationId} and origin = ${origin} and header_name is not distinct from ${headerName}`);
  if (!staged) throw new Refusal("invalid_input", "No such address is stored. Give the SIEM's address again.");
}

export const siemCommands = (keyring: Keyring): Command[] => [
  controlCommand({
    name: "set_siem",
    title: "Set the SIEM",
    description:
      "Streams calls and the ledger to a receiver. PUT /siem stores its address and header, and then runs this.",
    input: z.strictObject({ ...SiemSettings.shape, destinationId: z.string().max(100) }),
    output: SavedSiem,
    secrets: ["secret"],
    // At a shared intake such as Datadog's, the header alone decides whose account gets the records.
    async loosens(tx, _by, next) {
      await requireStaged(tx, next);
      const before = await findSiem(tx);
      if (before?.destinationId === next.destinationId) return undefined;
      const title =
        before?.origin === next.origin
          ? `Change the path or the header of the SIEM at ${next.origin}`
          : `Send every call and the ledger to ${next.origin}`;
      return { title, facts: { before: before ?? null } };
    },
    async run(tx, by, next) {
      await requireStaged(tx, next);
      const { destinationId, ...shown } = next;
      const before = await findSiem(tx);
      if (before && digestOf(before) === digestOf(next)) return shown;
      const secret = before?.origin === next.origin ? undefined : `whsec_${randomBytes(32).toString("base64")}`;
      const sealed = secret && (await keyring.seal(secret));
      if (before) {
        await tx.run(sql`
          update tenant.siems set destination_id = ${destinationId}, format = ${next.format}, failures = 0,
            sealed_secret = coalesce(${sealed}, sealed_secret), last_delivered_at = null`);
      } else {
        await tx.run(sql`delete from tenant.siem_backlog`);
        await tx.run(sql`
          insert into tenant.siems (destination_id, format, sealed_secret, created_at)
          values (${destinationId}, ${next.format}, ${sealed}, ${tx.now})`);
      }
      await tx.run(sql`delete from tenant.siem_destinations where id <> ${destinationId}`);
      await append(tx, by, { type: "siem.changed", subject: SIEM_URI, data: { digest: digestOf(next) } });
      await streamIn(tx, 0);
      return { ...shown, ...(secret && { secret }) };
    },
  }),
  controlCommand({
    ...declaredBy("DELETE /siem"),
    title: "Remove the SIEM",
    description: "Stops the stream of calls and ledger entries. What the receiver has not taken is never sent.",
    output: z.object({}),
    async loosens(tx) {
      const before = await findSiem(tx);
      return before && { title: `Stop sending calls and the ledger to ${before.origin}`, facts: { before } };
    },
    async run(tx, by) {
      if (!(await tx.run(sql`delete from tenant.siems`))) throw noSiem();
      await tx.run(sql`delete from tenant.siem_destinations`);
      const { calls } = await tx.one<{ calls: number }>(sql`
        with unsent as (delete from tenant.siem_backlog returning size) select coalesce(sum(size), 0) as calls from unsent`);
      await append(tx, by, { type: "siem.removed", subject: SIEM_URI, data: { unsentCalls: calls } });
      return {};
    },
  }),
];
