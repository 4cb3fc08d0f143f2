import type { Command } from "#catalog";
import { type Actor, checkJson, type Json, listOf, objectOf, Refusal } from "#core";
import type { MemberWrite } from "#identity";
import { protocolCommand } from "#invoke";
import type { WriteTx } from "#ledger";
import { Flag, respelt } from "./attributes.ts";
import { deleteScimGroup, readScimGroup, saveScimGroup } from "./groups.ts";
import { patched } from "./patch.ts";
import { withoutCoreSchema } from "./protocol.ts";
import { deleteScimUser, requireScimUser, saveScimUser } from "./users.ts";

type Change = (tx: WriteTx, by: Actor, id: string, body: Json) => Promise<unknown>;

const CHANGES = {
  "POST /Users": ["scim_create_user", (tx, by, _id, body) => saveScimUser(tx, by, body)],
  "PUT /Users/:id": [
    "scim_replace_user",
    async (tx, by, id, body) => saveScimUser(tx, by, body, await requireScimUser(tx, id)),
  ],
  "PATCH /Users/:id": [
    "scim_patch_user",
    async (tx, by, id, body) => {
      const user = await requireScimUser(tx, id);
      return saveScimUser(tx, by, patched(user.attributes, body), user);
    },
  ],
  "DELETE /Users/:id": ["scim_delete_user", deleteScimUser],
  "POST /Groups": ["scim_create_group", (tx, by, _id, body) => saveScimGroup(tx, by, body)],
  "PUT /Groups/:id": ["scim_replace_group", (tx, by, id, body) => saveScimGroup(tx, by, body, id)],
  "PATCH /Groups/:id": [
    "scim_patch_group",
    async (tx, by, id, body) =>
      saveScimGroup(tx, by, { members: [], externalId: null, ...patched(await readScimGroup(tx, id), body) }, id),
  ],
  "DELETE /Groups/:id": ["scim_delete_group", deleteScimGroup],
} satisfies Record<string, [string, Change]>;

/** Each route that changes something, with its command's name. */
export const SCIM_COMMANDS: [string, string][] = Object.entries(CHANGES).map(([route, [name]]) => [route, name]);

function saysInactive(body: Json): boolean {
  const values = listOf(body.Operations)
    .map(objectOf)
    .map(({ path, value }) =>
      typeof path === "string"
        ? withoutCoreSchema(path).toLowerCase() === "active"
          ? value
          : undefined
        : objectOf(value).active,
    );
  return [body.active, ...values].some((value) => Flag.safeParse(value).data === false);
}

/** A leaver loses access even if something else in the same request is refused. */
async function deactivate(write: MemberWrite, id: string): Promise<void> {
  await write(async (tx, by) => {
    const user = await requireScimUser(tx, id);
    await saveScimUser(tx, by, { ...user.attributes, active: false }, user);
  });
}

export function scimCommands(): Command[] {
  return Object.entries<[string, Change]>(CHANGES).map(([route, [name, change]]) =>
    protocolCommand(name, `SCIM ${route}`, async ({ id = "" }, given, write) => {
      const body = objectOf(respelt(given));
      try {
        checkJson(body);
        return await write((tx, by) => change(tx, by, id, body));
      } catch (error) {
        if (error instanceof Refusal && route.endsWith("/Users/:id") && saysInactive(body)) await deactivate(write, id);
        throw error;
      }
    }),
  );
}
