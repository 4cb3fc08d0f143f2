import type { ReactNode } from "react";
import { useAll } from "../api/queries.ts";
import type { Provider, ProviderCommand } from "../api/shapes.ts";
import { Check } from "../ui/field.tsx";
import { listIn } from "../ui/form.tsx";
import { Loaded } from "../ui/states.tsx";
import { adjustProvider, EditProvider } from "./saving.tsx";

export const hasSuggestion = ({ effect, defaultEffect, suggestedEffect }: ProviderCommand): boolean =>
  suggestedEffect !== effect && suggestedEffect !== defaultEffect;

function Choices({ name, chosen }: { name: string; chosen: Provider["effects"] }): ReactNode {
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
              defaultChecked={!command.effectChosen && !Object.hasOwn(chosen, command.key)}
            />
          ))}
        </fieldset>
      )}
    </Loaded>
  );
}

/** What is saved is the effect that the admin saw, so a later suggestion changes nothing. */
export function Suggestions({ name }: { name: string }): ReactNode {
  return (
    <EditProvider
      provider={name}
      label="Review suggested effects"
      title="The effects that the service suggests"
      submit="Accept these"
      save={(form, edited) => {
        const accepted = Object.fromEntries(listIn(form, "accepted").map((pair) => JSON.parse(pair)));
        return adjustProvider(edited, { effects: { ...edited.stored.effects, ...accepted } });
      }}
    >
      {({ effects }) => <Choices name={name} chosen={effects} />}
    </EditProvider>
  );
}
