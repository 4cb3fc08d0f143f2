import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import type { ModelView } from "#api";
import { ApiError, api } from "../api/client.ts";
import { KitNotice } from "../motions/kit.tsx";
import { Ask } from "../ui/dialog.tsx";
import { Input, Select } from "../ui/field.tsx";
import { textIn } from "../ui/form.tsx";
import { Card, Fact } from "../ui/page.tsx";
import { Loaded } from "../ui/states.tsx";
import { Code } from "../ui/text.tsx";

type Held = ModelView | null;

const PROVIDERS = { anthropic: "Anthropic", openai: "OpenAI", compatible: "An OpenAI-compatible endpoint" };

const load = (): Promise<Held> =>
  api
    .call("GET /model")
    .catch((error) => (error instanceof ApiError && error.code === "not_found" ? null : Promise.reject(error)));

function save(form: FormData): Promise<unknown> {
  const given = ["provider", "model", "baseUrl", "apiKey"].map((name) => [name, textIn(form, name) || undefined]);
  return api.call("PUT /model", { body: Object.fromEntries(given) });
}

function Fields({ held }: { held: Held }): ReactNode {
  const [provider, setProvider] = useState<string>(held?.provider ?? "anthropic");
  const isOwn = provider === "compatible";
  return (
    <>
      <Select label="Provider" name="provider" value={provider} onChange={({ target }) => setProvider(target.value)}>
        {Object.entries(PROVIDERS).map(([value, label]) => (
          <option key={value} value={value}>
            {label}
          </option>
        ))}
      </Select>
      <Input label="Model id" hint="As the provider's API names it." name="model" required defaultValue={held?.model} />
      <Input
        key={provider}
        label="Base URL"
        hint={isOwn ? "It usually ends in /v1." : "Leave it empty for the provider's own."}
        name="baseUrl"
        type="url"
        required={isOwn}
        defaultValue={provider === held?.provider ? held.baseUrl : ""}
      />
      <Input
        label="API key"
        hint={
          held ? "Leave it empty to keep the stored one. A new address needs it again." : "It is never shown again."
        }
        name="apiKey"
        type="password"
        autoComplete="new-password"
      />
    </>
  );
}

export function Model(): ReactNode {
  return (
    <>
      <KitNotice />
      <Card title="Model">
        <p>
          It composes motions, and makes their judgements. It is sent each judgement's input, and the samples that
          composing reads. With none, motions are written by hand or in a host, and judgements are skipped.
        </p>
        <Loaded query={useQuery({ queryKey: ["/model"], queryFn: load })} noun="the model">
          {(held) => (
            <>
              {held && (
                <dl className="facts">
                  <Fact name="Provider">{PROVIDERS[held.provider]}</Fact>
                  <Fact name="Model">
                    <Code>{held.model}</Code>
                  </Fact>
                  <Fact name="Address">
                    <Code>{held.baseUrl}</Code>
                  </Fact>
                </dl>
              )}
              <div className="actions">
                <Ask label={held ? "Change" : "Set a model"} title="The organisation's model" submit="Save" send={save}>
                  <Fields held={held} />
                </Ask>
                {held && (
                  <Ask
                    label="Remove"
                    title="Remove the model?"
                    submit="Remove"
                    danger
                    send={() => api.call("DELETE /model")}
                  >
                    <p>Its key is forgotten, and motions skip their judgements.</p>
                  </Ask>
                )}
              </div>
            </>
          )}
        </Loaded>
      </Card>
    </>
  );
}
