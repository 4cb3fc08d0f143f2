import type { Command } from "#catalog";
import { draftMotionCommand } from "#composer";
import type { Audiences, RelyingParty } from "#identity";
import { type KitContext, readAgainCommand, requestRouteCommands, reviewCommand, uploadCommand } from "#kits";
import { saveModelCommand } from "#motions";
import { type NotificationSender, notificationTestCommands, saveSiemCommand } from "#notifications";
import { type Providers, providerRouteCommands } from "#providers";
import { scimCommands } from "#teams";
import { accountRouteCommands } from "./account.ts";
import { identityProviderRouteCommands } from "./identity-provider-tests.ts";
import { startCheckCommand } from "./verification.ts";

interface Parts {
  audiences: Audiences;
  relyingParty: RelyingParty;
  providers: Providers;
  sender: NotificationSender;
}

/** The commands that only their own operation of the API can run, by name. */
export function buildRouteCommands(
  context: KitContext,
  { audiences, relyingParty, providers, sender }: Parts,
): Map<string, Command> {
  const commands = [
    ...requestRouteCommands(context, audiences.passkeyOrigin),
    ...accountRouteCommands(audiences.passkeyOrigin),
    ...identityProviderRouteCommands(relyingParty),
    ...providerRouteCommands(providers),
    uploadCommand(context.ledger),
    readAgainCommand(context.ledger),
    ...scimCommands(),
    reviewCommand,
    startCheckCommand,
    saveModelCommand(context.motions),
    saveSiemCommand(context.keyring),
    draftMotionCommand(context.motions),
    ...notificationTestCommands(sender),
  ];
  return new Map(commands.map((command) => [command.name, command]));
}
