import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { ModelView } from "#api";
import { api } from "../api/client.ts";
import { isRefusal } from "../api/error.ts";
import { KitNotice } from "../motions/kit.tsx";
import { AskToEdit, type Current, type Edited, sourceAt } from "../saving/editor.tsx";
import { useTyped } from "../saving/form-state.ts";
import { Card, Fact } from "../ui/card.tsx";
import { Ask } from "../ui/dialog.tsx";
import { Input, Select } from "../ui/field.tsx";
import { textIn } from "../ui/form.tsx";
import { Loaded } from "../ui/states.tsx";
import { Code } from "../ui/text.tsx";

type Held = ModelView | null;

const PROVIDERS = { anthropic: "Anthropic", openai: "OpenAI", compatible: "An OpenAI-compatible endpoint" };

async function read(): Promise<Current<Held>> {
  try {
    return await sourceAt("GET /model").read();
  } catch (error) {
    if (isRefusal(error, "not_found")) return { value: null, etag: "" };
    throw error;
  }
}

function save(form: FormData, { headers }: Edited<Held>): Promise<unknown> {
  const given = ["provider", "model", "baseUrl", "apiKey"].map((name) => [name, textIn(form, name) || undefined]);
  return api.call("PUT /model", { body: Object.fromEntries(given), headers });
}

function Fields({ held }: { held: Held }): ReactNode {
  const stored = held?.provider ?? "anthropic";
  const provider = useTyped<ModelView["provider"]>("provider", stored);
  const isOwn = provider === "compatible";
  return (
    <>
      <Select label="Provider" name="provider" defaultValue={stored}>
        {Object.entries(PROVIDERS).map(([value, label]) => (
          <option key={value} value={value}>
            {label}
          </option>
        ))}
      </Select>
      <Input label="Model id" hint="As the provider's API names it." name="model" required defaultValue={held?.model} />
      <Input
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
        <Loaded query={useQuery({ queryKey: ["/model"], queryFn: read })} noun="the model">
          {({ value: held }) => (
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
                <AskToEdit
                  label={held ? "Change" : "Set a model"}
                  formName="model"
                  title="The organisation's model"
                  submit="Save"
                  source={{ key: ["model"], read }}
                  save={save}
                >
                  {(stored) => <Fields held={stored} />}
                </AskToEdit>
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
