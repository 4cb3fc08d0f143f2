import { createContext, type ReactNode, use } from "react";
import type { Effect } from "#api";
import type { Definition } from "#motions";
import { useResource } from "../api/queries.ts";
import { EFFECTS } from "../providers/commands.tsx";
import { Badge } from "../ui/badge.tsx";
import { Code, Text } from "../ui/text.tsx";
import { count } from "../ui/time.tsx";
import type { Step } from "./shapes.ts";

export type Effects = Record<string, Effect | undefined>;

const GivenEffects = createContext<Effects | undefined>(undefined);

function EffectBadge({ effect }: { effect: Effect | undefined }): ReactNode {
  const { label, tone } = effect ? EFFECTS[effect] : { label: "Effect not known to you", tone: "neutral" as const };
  return <Badge tone={tone}>{label}</Badge>;
}

function PresentEffect({ command }: { command: string }): ReactNode {
  const { data, isPending } = useResource("GET /commands/:name", { params: { name: command } });
  return !isPending && <EffectBadge effect={data?.effect} />;
}

function Command({ name }: { name: string }): ReactNode {
  const effects = use(GivenEffects);
  return (
    <>
      <Code>{name}</Code> {effects ? <EffectBadge effect={effects[name]} /> : <PresentEffect command={name} />}
    </>
  );
}

function triggerWords(trigger: Definition["trigger"]): ReactNode {
  if (trigger === "manual") return "Its author runs it by hand";
  if ("webhook" in trigger) return "A signed webhook arrives";
  if ("change" in trigger)
    return (
      <>
        <Code>{trigger.change.uri}</Code> changes
      </>
    );
  if ("schedule" in trigger)
    return (
      <>
        The time matches <Code>{trigger.schedule.cron}</Code> in <Text>{trigger.schedule.timeZone}</Text>
      </>
    );
  return (
    <>
      Polling every {count(trigger.poll.everySeconds, "second")} finds records: <Command name={trigger.poll.run} />
    </>
  );
}

function stepWords(step: Step): ReactNode {
  if ("run" in step)
    return (
      <>
        Run <Command name={step.run} />
        {step.all && " for every page"}
      </>
    );
  if ("filter" in step)
    return (
      <>
        Filter <Code>{step.filter}</Code> where <Code>{step.where}</Code>
      </>
    );
  if ("map" in step)
    return (
      <>
        Map each of <Code>{step.map}</Code>
      </>
    );
  if ("join" in step)
    return (
      <>
        Join <Code>{step.join.left}</Code> with <Code>{step.join.right}</Code>
      </>
    );
  if ("judge" in step) return `Ask a model, with no tools and at most ${count(step.judge.maxTokens, "token")}`;
  if ("notify" in step) {
    const names = [step.notify.to ?? [], step.notify.channels ?? []].flat();
    return (
      <>
        Notify <Code>{names.join(", ")}</Code> with <Code>{step.notify.message}</Code>
      </>
    );
  }
  if ("if" in step)
    return (
      <>
        If <Code>{step.if}</Code>
      </>
    );
  return (
    <>
      For each of <Code>{step.each}</Code>, at most {count(step.max, "time")}
    </>
  );
}

function Box({ name, children }: { name: string; children: ReactNode }): ReactNode {
  return (
    <p className="flow-box">
      <strong>
        <Text>{name}</Text>
      </strong>{" "}
      <span>{children}</span>
    </p>
  );
}

function Arm({ label, steps = [] }: { label: string; steps: Step[] | undefined }): ReactNode {
  return (
    <div className="flow-arm">
      <p className="aside">{steps.length > 0 ? label : `${label}, nothing`}</p>
      {steps.length > 0 && (
        <ol className="flow" aria-label={label}>
          {steps.map(nodeOf)}
        </ol>
      )}
    </div>
  );
}

function nodeOf(step: Step): ReactNode {
  return (
    <li key={step.id} className={"judge" in step ? "flow-model" : undefined}>
      <Box name={step.id}>{stepWords(step)}</Box>
      {"if" in step && (
        <div className="flow-arms">
          <Arm label="Then" steps={step.then} />
          <Arm label="Otherwise" steps={step.else} />
        </div>
      )}
      {"each" in step && (
        <div className="flow-arms">
          <Arm label="Each time" steps={step.steps} />
        </div>
      )}
    </li>
  );
}

interface DiagramProps {
  /** It may come straight from the YAML, without the schema's defaults. */
  definition: Pick<Definition, "trigger" | "steps">;
  /** The effects that a request recorded. Without them, each command is looked up as the viewer. */
  effects?: Effects;
}

/** Nested lists, drawn as a flow chart, so that a screen reader gets the same order and nesting. */
export function Diagram({ definition: { trigger, steps }, effects }: DiagramProps): ReactNode {
  return (
    <GivenEffects value={effects}>
      <ol className="flow" aria-label="The steps, in order">
        <li className="flow-start">
          <Box name="Trigger">{triggerWords(trigger)}</Box>
        </li>
        {steps.map(nodeOf)}
      </ol>
    </GivenEffects>
  );
}
