import { z } from "zod";
import type { Command } from "#catalog";
import { digestOf, label, MAX_URL_CHARS, type Principal, Refusal, requirePermission } from "#core";
import { sql, type Tx } from "#db";
import { controlCommand, writeCommand } from "#invoke";
import { append } from "#ledger";
import type { MotionContext } from "../context.ts";

const MODEL_URI = "countersign://model";
const ADDRESSES: Record<string, string> = {
  anthropic: "https://api.anthropic.com/v1",
  openai: "https://api.openai.com/v1",
};

const baseUrl = z
  .url({ protocol: /^https?$/ })
  .max(MAX_URL_CHARS)
  .refine((url) => !URL.parse(url)?.username && !URL.parse(url)?.password, "must hold no password; use apiKey");

/** All of it that may be shown. */
export const ModelView = z.object({ provider: z.enum(["anthropic", "openai", "compatible"]), model: label, baseUrl });

export const ModelInput = z.strictObject({
  ...ModelView.shape,
  baseUrl: baseUrl.optional().describe("Needed for a compatible endpoint."),
  apiKey: z
    .string()
    .trim()
    .max(4_000)
    .regex(/^[\x21-\x7e]+$/, "must be ASCII with no spaces")
    .optional()
    .describe("Left out, the stored one stays while the address does."),
});

const Staged = z.strictObject({ ...ModelView.shape, keyId: z.string().max(100).nullable() });
export type Model = z.infer<typeof Staged>;

export function findModel(tx: Tx): Promise<Model | undefined> {
  return tx.maybeOne(sql`select provider, model, base_url, key_id from tenant.models`);
}

export async function keyOf(
  { ledger, keyring }: MotionContext,
  tenantId: string,
  { keyId }: Model,
): Promise<string | undefined> {
  const key = await ledger.read(tenantId, (tx) =>
    tx.maybeOne<{ sealed: string }>(sql`select sealed from tenant.model_keys where id = ${keyId}`),
  );
  return key && keyring.open(key.sealed);
}

/** Puts the key away, and gives the input of `set_model`, which a reviewer may be shown. */
export async function stageModel(
  { db, keyring }: MotionContext,
  by: Principal,
  given: z.infer<typeof ModelInput>,
): Promise<Model> {
  requirePermission(by, "administer", "set the model");
  const { provider, model, apiKey, baseUrl = ADDRESSES[provider] } = given;
  if (!baseUrl)
    throw new Refusal("invalid_input", "baseUrl: is required for a compatible endpoint.", { field: "baseUrl" });
  const sealed = apiKey && (await keyring.seal(apiKey));
  return db.withTenant(by.tenantId, "write", async (tx) => {
    const current = await findModel(tx);
    const keyId = apiKey
      ? keyring.fingerprint(`model ${by.tenantId} ${baseUrl} ${apiKey}`)
      : current?.baseUrl === baseUrl
        ? current.keyId
        : null;
    if (!keyId && (provider !== "compatible" || (current?.keyId ?? null) !== null)) {
      throw new Refusal(
        "invalid_input",
        "apiKey: is required. A stored key is kept only while the address stays the same.",
        { field: "apiKey" },
      );
    }
    if (sealed)
      await tx.run(
        sql`insert into tenant.model_keys (id, base_url, sealed) values (${keyId}, ${baseUrl}, ${sealed}) on conflict do nothing`,
      );
    return { provider, model, baseUrl, keyId };
  });
}

export const modelCommands = (): Command[] => [
  controlCommand({
    name: "set_model",
    title: "Set the organisation's model",
    description: "Sets the model for judgements and the Composer. PUT /model stores its key, and then runs this.",
    input: Staged,
    output: ModelView,
    // Whoever answers for the model sees motions' data, and decides their judgements.
    async loosens(tx, _by, next) {
      const before = await findModel(tx);
      return before && digestOf(before) === digestOf(next)
        ? undefined
        : { title: "Change the organisation's model", facts: { before: before ?? null } };
    },
    async run(tx, by, { provider, model, baseUrl, keyId }) {
      if (
        keyId &&
        !(await tx.maybeOne(sql`select id from tenant.model_keys where id = ${keyId} and base_url = ${baseUrl}`))
      ) {
        throw new Refusal("invalid_input", "No such key is stored for that address. Give the key again.");
      }
      await tx.run(sql`delete from tenant.models`);
      await tx.run(sql`delete from tenant.model_keys where id is distinct from ${keyId}`);
      await tx.run(
        sql`insert into tenant.models (provider, model, base_url, key_id) values (${provider}, ${model}, ${baseUrl}, ${keyId})`,
      );
      await append(tx, by, {
        type: "model.changed",
        subject: MODEL_URI,
        data: { digest: digestOf({ provider, model, baseUrl }) },
      });
      return { provider, model, baseUrl };
    },
  }),
  writeCommand({
    name: "remove_model",
    title: "Remove the organisation's model",
    description: "Forgets the model and its key. Judgements are then skipped.",
    permission: "administer",
    input: z.strictObject({}),
    output: z.object({}),
    async run(tx, by) {
      if (await tx.run(sql`delete from tenant.models`))
        await append(tx, by, { type: "model.removed", subject: MODEL_URI });
      await tx.run(sql`delete from tenant.model_keys`);
      return {};
    },
  }),
];
