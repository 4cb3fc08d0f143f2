import { z } from "zod";
import { EFFECTS, JsonObject, Validated } from "#api";
import { canonicalCommands, commandName } from "#canonical";
import { type Command, examplesOf, type ResourceLink, type Source } from "#catalog";
import { MAX_LABEL_CHARS, MAX_MOTION_CHARS, MAX_PROMPT_ARGUMENT_CHARS, prose, Refusal } from "#core";
import { readCommand } from "#invoke";
import { FORMAT_URI, type MotionContext, suitsMotions, validateMotion } from "#motions";
import { FORMAT } from "./format.ts";

const FOUND = 12;

/** The only tools that the Composer uses, whether the tenant's model or a member's host does the composing. */
export const COMPOSER_TOOLS = {
  discover: "discover_for_motion",
  inspect: "inspect_for_motion",
  validate: "validate_motion",
} as const;

export const METHOD = `Compose a motion that does what is described below. A motion is a fixed list of commands that later runs with no model.

1. Find its commands with ${COMPOSER_TOOLS.discover}. Prefer those that use shared names, such as crm_find_account.
2. Read each with ${COMPOSER_TOOLS.inspect}. Use only the fields and picklist values that it shows.
3. Write the YAML, and check it with ${COMPOSER_TOOLS.validate}. Mend each problem and check again, until it is valid.`;

const FORMAT_LINK: ResourceLink = {
  uri: FORMAT_URI,
  name: "motion-format",
  title: "The format of a motion",
  mimeType: "text/markdown",
};

function composerCommands(context: MotionContext): Command[] {
  return [
    readCommand({
      name: COMPOSER_TOOLS.discover,
      title: "Find commands for a motion",
      description: "Finds the commands that a motion of yours may run. Use it only while composing one.",
      permission: "write",
      input: z.strictObject({ query: prose(MAX_LABEL_CHARS).describe("One part of the job, in plain words.") }),
      output: z.object({
        commands: z.array(z.object({ name: z.string(), title: z.string(), effect: z.enum(EFFECTS) })),
      }),
      storedText: ["commands.title"],
      async run(by, { query }, catalog) {
        const found = (await catalog.commandsFor(by, query)).filter(suitsMotions).slice(0, FOUND);
        return { commands: found.map(({ name, title, effect }) => ({ name, title, effect })) };
      },
    }),
    readCommand({
      name: COMPOSER_TOOLS.inspect,
      title: "Inspect a command for a motion",
      description:
        "Gives a command's input and output and, for a mapped object, the fields and picklist values that you may use. It does not run the command.",
      permission: "write",
      input: z.strictObject({ name: prose(MAX_LABEL_CHARS) }),
      output: z.object({
        description: z.string(),
        effect: z.enum(EFFECTS),
        inputSchema: JsonObject,
        outputSchema: JsonObject,
        examples: z.array(JsonObject),
        object: JsonObject.optional(),
      }),
      storedText: ["description", "object"],
      async run(by, { name }, catalog) {
        const usable = await catalog.commandsFor(by);
        const command = usable.find((one) => one.name === name && suitsMotions(one));
        if (!command)
          throw new Refusal("not_found", `There is no such command for your motion. Use ${COMPOSER_TOOLS.discover}.`);
        const subject = canonicalCommands.get(command)?.subject;
        const describe =
          subject && usable.find((one) => one.name === commandName(subject.provider, "describe", subject.shape.name));
        const object =
          describe && (await context.commands().invoker.invoke(by, describe.name, {}, { effect: "read" })).output;
        const { description, effect, inputSchema, outputSchema } = command;
        return { description, effect, inputSchema, outputSchema, examples: examplesOf(inputSchema), object };
      },
    }),
    readCommand({
      name: COMPOSER_TOOLS.validate,
      title: "Validate a motion",
      description:
        "Checks a motion's YAML against what you may use, and previews its reads on a sample. Use it after each change. It runs no write, and stores nothing.",
      permission: "write",
      input: z.strictObject({ source: prose(MAX_MOTION_CHARS) }),
      output: Validated,
      storedText: ["problems", "previews"],
      async run(by, { source }) {
        const { problems, previews } = await validateMotion(context, by, source);
        return { valid: problems.length === 0, problems, previews };
      },
    }),
  ];
}

/** The Composer as tools for a member's own host, which needs no model key. */
export function composer(context: MotionContext): Source {
  return {
    commands: composerCommands(context),
    resources: [
      {
        ...{
          uriTemplate: FORMAT_URI,
          name: FORMAT_LINK.name,
          title: FORMAT_LINK.title,
          description: "Its steps, triggers and expressions.",
          listChangedBy: [],
        },
        list: async () => ({ items: [FORMAT_LINK], nextCursor: null }),
        read: async () => ({ mimeType: "text/markdown", text: FORMAT, provenance: {} }),
        mayWatch: async () => true,
      },
    ],
    prompts: [
      {
        name: "compose_motion",
        title: "Turn a recurring job into a motion",
        description: "Writes and checks a workflow that then runs by itself, with no model. Turns nothing on.",
        arguments: [
          {
            name: "description",
            description: "What it should do, and when",
            required: true,
            schema: z.string().max(MAX_PROMPT_ARGUMENT_CHARS),
          },
        ],
        text: `${METHOD}\n4. Show the user the YAML and the previews. If they are content, store it with commit_motion, and stop. Whether it is turned on is their choice, and a reviewer's.\n\nRead ${FORMAT_URI} first.`,
        links: async () => [FORMAT_LINK],
      },
    ],
  };
}
