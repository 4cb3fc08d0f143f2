import { composer } from "#composer";
import { modelCommands, motionCommands } from "#motions";
import type { Kit } from "../kit.ts";

export const motions: Kit = {
  name: "motions",
  title: "Motions",
  description: "Workflows that are compiled once, and then run with no model choosing anything.",
  provide({ motions: context }) {
    const { commands, ...rest } = composer(context);
    return { ...rest, commands: [...commands, ...motionCommands(context), ...modelCommands()] };
  },
};
