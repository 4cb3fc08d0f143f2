import { repairSchema } from "#catalog";
import { MAX_LABEL_CHARS, oneLine, Refusal } from "#core";
import { faultsAgainst } from "#invoke";
import { inTurn } from "#threads";
import type { CommandDefinition, Definitions } from "../driver.ts";
import { headerFault } from "./header-marks.ts";

/** Why a tool cannot be offered, however its schema is mended. */
async function faultOf(tenantId: string, { inputSchema }: CommandDefinition): Promise<string | undefined> {
  const { schema, broken } = await inTurn(tenantId, () => repairSchema(inputSchema, "input"));
  if (broken.length > 0) return `inputSchema: the $ref ${broken[0]} leads to nothing inside the schema.`;
  const fault = headerFault(inputSchema);
  if (fault) return `inputSchema: ${fault}`;
  try {
    await faultsAgainst(tenantId, schema, {});
    return undefined;
  } catch (error) {
    if (error instanceof Refusal && error.code === "invalid_input") return error.message;
    throw error;
  }
}

/** Moves the tools that could not be called to `skipped`. What an admin has accepted stays, and is not checked again. */
export async function screen(tenantId: string, found: Definitions, accepted: { hash: string }[]): Promise<Definitions> {
  const hashes = new Set(accepted.map(({ hash }) => hash));
  const screened: Definitions = { ...found, commands: [], skipped: [...found.skipped] };
  for (const command of found.commands) {
    const fault = hashes.has(command.hash) ? undefined : await faultOf(tenantId, command);
    if (fault === undefined) screened.commands.push(command);
    else screened.skipped.push({ key: command.key, reason: oneLine(fault).slice(0, 2 * MAX_LABEL_CHARS) });
  }
  return screened;
}
