import type { Command } from "commander";
import { add, answer } from "./define.ts";

export function addTeamCommands(program: Command): void {
  const tasks = (): Promise<typeof import("./teams.ts")> => import("./teams.ts");
  const teams = add(program, "teams", "manage teams");
  answer(add(teams, "list", "list teams, and what fills each"), async () => (await tasks()).list());
  answer(add(teams, "show <name>", "list a team's members"), async (name) => (await tasks()).show(name));
  answer(
    add(teams, "set <name> [emails...]", "make a team, or replace its members").option(
      "--from-group <group>",
      "fill it from this group of the identity provider's",
    ),
    async (name, emails, options) => (await tasks()).set(name, emails, options),
  );
  answer(add(teams, "delete <name>", "delete a team"), async (name) => (await tasks()).remove(name));

  const tokens = add(program, "scim-tokens", "manage the tokens with which a directory provisions");
  answer(add(tokens, "list", "list the tokens that work"), async () => (await tasks()).listTokens());
  answer(add(tokens, "create <name>", "make a token"), async (name) => (await tasks()).createToken(name));
  answer(add(tokens, "revoke <id>", "end a token"), async (id) => (await tasks()).revokeToken(id));

  answer(
    add(program, "access", "report who can call what")
      .option("--member <email>", "only this member")
      .option("--team <name>", "only this team")
      .option("--command <name>", "only this command")
      .option("--provider <name>", "only this provider's commands")
      .option("--by-team", "a row for each team, and not for each member")
      .option("--csv <file>", "save the whole report"),
    async (options) => (await tasks()).access(options),
  );
}
