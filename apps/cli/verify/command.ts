import { access } from "node:fs/promises";
import type { JSONWebKeySet } from "jose";
import { z } from "zod";
import { recordName } from "#api";
import { EXIT, Failure } from "../member/failure.ts";
import { inertLine } from "../member/terminal/inert.ts";
import { columns, moment, person, quoted } from "../member/terminal/layout.ts";
import type { Answer } from "../member/terminal/print.ts";
import type { Decision } from "./decisions.ts";
import { readCheckpoints, readText } from "./kept.ts";
import { type Proven, verifyBundle } from "./verify.ts";

const KeySet = z.object({ keys: z.array(z.looseObject({ kty: z.string() })) });

async function readKeys(file: string): Promise<JSONWebKeySet> {
  const text = await readText(file);
  try {
    return KeySet.parse(JSON.parse(text));
  } catch {
    throw new Failure(
      "invalid_input",
      `${file} is not a key set. Save /.well-known/countersign-receipt-keys.json from the server.`,
    );
  }
}

function describeDecision(decision: Decision): string {
  const { decidedAt, signIn, passkey, meaning, comment } = decision;
  const signature = passkey ? `, and signed with their passkey at ${passkey.origin}` : "";
  return [
    `Approved by ${person(decision)} on ${moment(new Date(decidedAt).toISOString())}`,
    inertLine(`  Signed in with ${signIn.methods.join(", ")}${signature}`),
    inertLine(`  ${meaning}`),
    ...(comment ? [quoted(comment)] : []),
  ].join("\n");
}

function describe({ receipt, decisions, checkpoint, quotations }: Proven, kept: number): string {
  const facts = columns([
    [
      receipt.kind ? recordName(receipt.kind) : "Pack",
      `${receipt.period}, revision ${receipt.revision}, of ${receipt.organisation}`,
    ],
    ["Filed", `${moment(receipt.filedAt)}, as ${receipt.filing}`],
    ["SHA-256", receipt.digest],
    ["Documents", `${receipt.documents.length} originals`],
    [
      "Quotations",
      quotations > 0 ? `${quotations}, all present. Whether they support the claims is not checked` : "none",
    ],
    ["Rule", `${receipt.rule.quorum} to approve${receipt.rule.requirePasskey ? ", by passkey" : ""}`],
    ["Dual control", receipt.dualControl ? "on" : "off"],
    ["Ledger", `${checkpoint.seq} entries, up to ${moment(checkpoint.at)}`],
    ["Kept checkpoints", kept > 0 ? `${kept}, all in the ledger` : "none given"],
  ]);
  return ["The bundle holds.", facts, ...decisions.map(describeDecision)].join("\n\n");
}

export async function verify(place: string, options: { jwks: string; checkpoint?: string[] }): Promise<Answer> {
  await access(place).catch(() => {
    throw new Failure("invalid_input", `Cannot read ${place}. Name a bundle's zip, or the folder that it unpacks to.`);
  });
  const kept = await readCheckpoints(options.checkpoint ?? []);
  const verdict = await verifyBundle(place, await readKeys(options.jwks), kept);
  if (verdict.ok) return { json: verdict, text: describe(verdict, kept.length) };
  const lines = verdict.failures.map(({ file, reason }) => inertLine(`  ${file ?? place}: ${reason}`));
  return { json: verdict, text: ["The bundle does not hold.", ...lines].join("\n"), exitCode: EXIT.failed };
}
