import type { Command } from "commander";

export function addConnectCommand(program: Command): void {
  program
    .command("connect")
    .description("offer this machine's stdio servers and private addresses to a gateway, with no inbound port")
    .requiredOption("--url <origin>", "the gateway's address")
    .requiredOption("--config <file>", "a file with mcpServers, as hosts use")
    .addHelpText("after", "\nThe connector's token is read from COUNTERSIGN_CONNECTOR_TOKEN.")
    .action(async (options: { url: string; config: string }) => {
      await (await import("#connector")).connect(options, process.env);
      process.exit(0);
    });
}
