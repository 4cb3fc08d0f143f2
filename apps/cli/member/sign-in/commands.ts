import type { Command } from "commander";
import { add, answer, noBrowser } from "../define.ts";

export function addSignInCommands(program: Command): void {
  const tasks = (): Promise<typeof import("./login.ts")> => import("./login.ts");
  answer(
    add(program, "login", "sign in through your browser")
      .argument("[url]", "the server, or a tenant's MCP URL (default: the last one, or else the demo)")
      .option("--tenant <slug>", "the tenant, when the URL names none")
      .option("--device", "show a code to enter in a browser on any machine")
      .addOption(noBrowser()),
    async (url, options) => (await tasks()).login(url, options),
  );
  answer(add(program, "logout", "revoke the login and forget it"), async () => (await tasks()).logout());
  answer(add(program, "whoami", "show who is signed in, and where"), async () => (await tasks()).whoami());
}
