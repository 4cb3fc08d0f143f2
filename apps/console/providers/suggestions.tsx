import type { ReactNode } from "react";
import { useAll } from "../api/queries.ts";
import type { ProviderCommand } from "../api/shapes.ts";
import { Ask } from "../ui/dialog.tsx";
import { Check } from "../ui/field.tsx";
import { listIn } from "../ui/form.tsx";
import { Loaded } from "../ui/states.tsx";
import { adjustProvider } from "./saving.ts";

export const hasSuggestion = ({ effect, defaultEffect, suggestedEffect }: ProviderCommand): boolean =>
  suggestedEffect !== effect && suggestedEffect !== defaultEffect;

function Choices({ name }: { name: string }): ReactNode {
  return (
    <Loaded query={useAll("GET /providers/:name/commands", { params: { name } })} noun="the suggestions">
      {(commands) => (
        <fieldset>
          <legend>A read or a write runs with no approval. Accept only what you trust.</legend>
          {!commands.some(hasSuggestion) && <p className="aside">The service suggests nothing new.</p>}
          {commands.filter(hasSuggestion).map((command) => (
            <Check
              key={command.key}
              label={command.name}
              hint={`From ${command.effect}${command.effectChosen ? ", which an admin chose," : ""} to ${command.suggestedEffect}`}
              name="accepted"
              value={JSON.stringify([command.key, command.suggestedEffect])}
              defaultChecked={!command.effectChosen}
            />
          ))}
        </fieldset>
      )}
    </Loaded>
  );
}

/** What is saved is the effect that the admin saw, so a later suggestion changes nothing. */
export function Suggestions({ name }: { name: string }): ReactNode {
  const accept = (form: FormData): Promise<unknown> =>
    adjustProvider(name, ({ effects }) => ({
      effects: { ...effects, ...Object.fromEntries(listIn(form, "accepted").map((pair) => JSON.parse(pair))) },
    }));
  return (
    <Ask
      label="Review suggested effects"
      title="The effects that the service suggests"
      submit="Accept these"
      send={accept}
    >
      <Choices name={name} />
    </Ask>
  );
}
