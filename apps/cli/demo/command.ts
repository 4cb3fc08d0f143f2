import type { Command } from "commander";

export function addDemoCommand(program: Command): void {
  program
    .command("demo")
    .description("run the whole product on loopback, with a private Postgres cluster and sample tenants")
    .option("--data <dir>", "where the demo keeps its data", ".countersign")
    .option("--port <number>", "the port to listen on", "8080")
    .option("--public-url <url>", "the https address of a tunnel that you run to this port, for cloud hosts")
    .option("--json", "print one line of JSON when ready")
    .action(async (options) => (await import("./run.ts")).runDemo(options));
}
