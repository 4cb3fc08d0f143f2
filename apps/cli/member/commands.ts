import type { Command } from "commander";
import { addApprovalCommands } from "./approvals/commands.ts";
import { addCallCommands } from "./calls/commands.ts";
import { addConnectorCommands } from "./connectors/commands.ts";
import { addDocumentCommands } from "./document-commands.ts";
import { addMembershipCommands } from "./membership-commands.ts";
import { addMotionCommands } from "./motions/commands.ts";
import { addNoteCommands } from "./note-commands.ts";
import { addNotificationCommands } from "./notification-commands.ts";
import { addProofCommands } from "./proof-commands.ts";
import { addRecordCommands } from "./record-commands.ts";
import { addConfigCommands, addProviderCommands, addServiceCommands } from "./service/commands.ts";
import { addSignInCommands } from "./sign-in/commands.ts";
import { addTeamCommands } from "./team-commands.ts";
import { addToolSetCommands } from "./tool-sets/commands.ts";

/** The commands that a member runs. They use the public API alone. */
export function addMemberCommands(program: Command): void {
  addSignInCommands(program);
  addApprovalCommands(program);
  addDocumentCommands(program);
  addNoteCommands(program);
  addMotionCommands(program);
  addMembershipCommands(program);
  addTeamCommands(program);
  addServiceCommands(program);
  addProviderCommands(program);
  addConnectorCommands(program);
  addNotificationCommands(program);
  addCallCommands(program);
  addToolSetCommands(program);
  addConfigCommands(program);
  addRecordCommands(program);
  addProofCommands(program);
}
