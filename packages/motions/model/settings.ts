import { z } from "zod";
import { declaredBy, type ModelInput, ModelView } from "#api";
import type { Command } from "#catalog";
import { digestOf, type Principal, Refusal } from "#core";
import { sql, type Tx } from "#db";
import { controlCommand, routeCommand, writeCommand } from "#invoke";
import { append } from "#ledger";
import type { MotionContext } from "../context.ts";

const MODEL_URI = "countersign://model";
const ADDRESSES: Record<string, string> = {
  anthropic: "https://api.anthropic.com/v1",
  openai: "https://api.openai.com/v1",
};

const ModelChange = z.strictObject({ ...ModelView.shape, keyId: z.string().max(100).nullable() });
export type Model = z.infer<typeof ModelChange>;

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

/** Stores the API key, and gives an input for `set_model` without it, since a reviewer may be shown that input. */
async function prepareModel({ db, keyring }: MotionContext, by: Principal, given: ModelInput): Promise<Model> {
  const { provider, model, apiKey, baseUrl = ADDRESSES[provider] } = given;
  if (!baseUrl)
    throw new Refusal("invalid_input", "baseUrl: is required for a compatible endpoint.", {
      field: "baseUrl",
      forPeople: "Give the address of the compatible endpoint.",
    });
  const sealed = apiKey && (await keyring.seal(apiKey));
  return db.withTenant(by.tenantId, "write", async (tx) => {
    const current = await findModel(tx);
    const stored = await tx.all<{ id: string; sealed: string }>(
      sql`select id, sealed from tenant.model_keys where base_url = ${baseUrl}`,
    );
    const keyId = apiKey
      ? await keyring.idOf(apiKey, `model ${by.tenantId} ${baseUrl}`, stored)
      : current?.baseUrl === baseUrl
        ? current.keyId
        : null;
    if (!keyId && (provider !== "compatible" || (current?.keyId ?? null) !== null)) {
      throw new Refusal(
        "invalid_input",
        "apiKey: is required. A stored key is kept only while the address stays the same.",
        { field: "apiKey", forPeople: "Enter the key. A stored one is kept only while the address stays the same." },
      );
    }
    if (sealed)
      await tx.run(
        sql`insert into tenant.model_keys (id, base_url, sealed) values (${keyId}, ${baseUrl}, ${sealed}) on conflict do nothing`,
      );
    return { provider, model, baseUrl, keyId };
  });
}

export async function requireModel(tx: Tx): Promise<Model> {
  const model = await findModel(tx);
  if (!model) throw new Refusal("not_found", "The organisation has set no model.");
  return model;
}

export const saveModelCommand = (context: MotionContext): Command =>
  routeCommand("PUT /model", "set the model", async (by, { body }, { invoke }) =>
    ModelView.parse(await invoke("set_model", await prepareModel(context, by, body))),
  );

export const modelCommands = (): Command[] => [
  controlCommand({
    name: "set_model",
    title: "Set the organisation's model",
    description: "Sets the model for judgements and the Composer. PUT /model stores its key, and then runs this.",
    input: ModelChange,
    output: ModelView,
    // Any change loosens control: whoever runs the model sees motions' data and decides their judgements.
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
    ...declaredBy("DELETE /model"),
    title: "Remove the organisation's model",
    description: "Forgets the model and its key. Judgements are then skipped.",
    permission: "administer",
    output: z.object({}),
    async run(tx, by) {
      if (await tx.run(sql`delete from tenant.models`))
        await append(tx, by, { type: "model.removed", subject: MODEL_URI });
      await tx.run(sql`delete from tenant.model_keys`);
      return {};
    },
  }),
];
