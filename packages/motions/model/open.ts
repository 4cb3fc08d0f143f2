import type { LanguageModel } from "ai";
import type { MotionContext } from "../context.ts";
import { findModel, keyOf } from "./settings.ts";

/** The tenant's model, and the library that calls it, loaded on first use. Undefined if the tenant has set no model. */
export async function openModel(
  context: MotionContext,
  tenantId: string,
): Promise<{ ai: typeof import("./vendors.ts"); model: LanguageModel } | undefined> {
  const settings = await context.ledger.read(tenantId, findModel);
  if (!settings) return undefined;
  const ai = await import("./vendors.ts");
  return { ai, model: ai.languageModel(context.outbound, settings, await keyOf(context, tenantId, settings)) };
}
