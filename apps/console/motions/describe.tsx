import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { Composition } from "#api";
import { api } from "../api/client.ts";
import { Card } from "../ui/card.tsx";
import { Lines } from "../ui/field.tsx";
import { Form, textIn } from "../ui/form.tsx";
import { Loading } from "../ui/states.tsx";
import { Text } from "../ui/text.tsx";
import { tokenWords } from "./states.tsx";

export function Describe({ onComposed }: { onComposed(composition: Composition): void }): ReactNode {
  const compose = useMutation({
    mutationFn: (form: FormData) =>
      api.call("POST /motions/composition", { body: { description: textIn(form, "description") } }),
  });
  return (
    <Card title="From a description">
      <Form change={compose} submit="Compose" onDone={onComposed}>
        <Lines
          label="What should it do, and when?"
          hint="Your organisation's model drafts it, in place of the YAML below. It may run reads as you, and never a write. With no model, write the YAML yourself."
          name="description"
          rows={3}
          required
        />
      </Form>
      {compose.isPending && <Loading>Composing. This can take a minute or two…</Loading>}
      {compose.data && (
        <div className="part">
          <h3>Rounds</h3>
          <ol aria-label="Rounds">
            {compose.data.rounds.map(({ action, detail }, index) => (
              // biome-ignore lint/suspicious/noArrayIndexKey: a round has no identity but its place.
              <li key={index}>
                <strong>
                  <Text>{action}</Text>
                </strong>{" "}
                <Text>{detail}</Text>
              </li>
            ))}
          </ol>
          <p className="aside">Tokens: {tokenWords(compose.data.tokens)}</p>
        </div>
      )}
    </Card>
  );
}
