import { Argument, type Command } from "commander";
import { add, answer } from "./define.ts";

export function addNotificationCommands(program: Command): void {
  const tasks = (): Promise<typeof import("./notifications.ts")> => import("./notifications.ts");
  const notifications = add(program, "notifications", "look after mail and the channels that hear of requests");
  answer(add(notifications, "list", "show how mail is doing, and list the channels"), async () =>
    (await tasks()).list(),
  );
  answer(
    add(notifications, "add", "add a channel")
      .addArgument(new Argument("<kind>").choices(["email", "slack", "webhook"]))
      .argument("<to>", "an email address, or the receiver's URL")
      .option("--name <name>", "default: its address or host")
      .option("--team <team>", "serve only this team")
      .option("--show-summary", "put each request's title and summary in its messages"),
    async (kind, to, options) => (await tasks()).add(kind, to, options),
  );
  answer(
    add(notifications, "set <channel>", "change which requests a channel hears of, and how much")
      .option("--team <team>", "serve only this team")
      .option("--no-team", "serve everyone")
      .option("--show-summary", "put each request's title and summary in its messages")
      .option("--no-show-summary", "send links only"),
    async (channel, options) => (await tasks()).set(channel, options),
  );
  answer(add(notifications, "rename <channel> <name>", "rename a channel"), async (channel, name) =>
    (await tasks()).rename(channel, name),
  );
  answer(
    add(
      notifications,
      "test [channel]",
      "send a test to a channel or a mail to yourself, and exit with 1 if that fails",
    ),
    async (channel) => (await tasks()).test(channel),
  );
  answer(add(notifications, "remove <channel>", "remove a channel"), async (channel) =>
    (await tasks()).remove(channel),
  );
}
