import { type Command, Option } from "commander";
import { ROLES } from "#core";
import { add, answer } from "./define.ts";

export function addMembershipCommands(program: Command): void {
  const tasks = (): Promise<typeof import("./members.ts")> => import("./members.ts");
  const members = add(program, "members", "manage who is in the tenant");
  const roles = (): Option => new Option("--role <role...>", "one or more").choices(ROLES).makeOptionMandatory();
  answer(add(members, "list", "list members"), async () => (await tasks()).list());
  answer(add(members, "invite <email>", "make an invitation link").addOption(roles()), async (email, options) =>
    (await tasks()).invite(email, options),
  );
  answer(add(members, "roles <email>", "replace a member's roles").addOption(roles()), async (email, options) =>
    (await tasks()).setRoles(email, options),
  );
  answer(add(members, "reset <email>", "end a member's password and passkeys"), async (email) =>
    (await tasks()).reset(email),
  );
  answer(add(members, "remove <email>", "end a member's access"), async (email) => (await tasks()).remove(email));
  const passkeys = add(program, "passkeys", "see your own passkeys");
  answer(add(passkeys, "list", "list your passkeys"), async () => (await tasks()).passkeys());
}
