import type { ReactNode } from "react";
import { EFFECTS, type Effect } from "#api";
import { isPattern } from "#core";
import type { Provider } from "../api/shapes.ts";
import { Lines } from "../ui/field.tsx";
import { linesIn } from "../ui/form.tsx";
import { adjustProvider, EditProvider } from "./saving.tsx";

const LABELS: Record<Effect, string> = {
  read: "Reads",
  write: "Writes, which run at once",
  consequential: "Consequential, which need an approval",
};

const patternsOf = ({ effects }: Provider, effect: Effect): string[] =>
  Object.keys(effects).filter((key) => isPattern(key) && effects[key] === effect);

export function EffectPatterns({ name }: { name: string }): ReactNode {
  return (
    <EditProvider
      provider={name}
      label="Set effects by pattern"
      title="Effects by pattern"
      save={(form, edited) => {
        const named = Object.entries(edited.stored.effects).filter(([key]) => !isPattern(key));
        const typed = EFFECTS.flatMap((effect) => linesIn(form, effect).map((pattern) => [pattern, effect]));
        return adjustProvider(edited, { effects: Object.fromEntries([...named, ...typed]) });
      }}
    >
      {(stored) => (
        <>
          <p>
            A pattern on each line, such as <code>read_*</code>. It never lowers the effect of a command that appears
            later. A lone <code>*</code> stands for the rest, and does.
          </p>
          {EFFECTS.map((effect) => (
            <Lines
              key={effect}
              label={LABELS[effect]}
              name={effect}
              defaultValue={patternsOf(stored, effect).join("\n")}
            />
          ))}
        </>
      )}
    </EditProvider>
  );
}
