import type { Command } from "#catalog";
import type { MotionContext } from "../context.ts";
import { runCommands } from "./runs.ts";
import { switchCommands } from "./switches.ts";
import { versionCommands } from "./versions.ts";

export const motionCommands = (context: MotionContext): Command[] => [
  ...versionCommands(context),
  ...switchCommands(context),
  ...runCommands(context),
];
