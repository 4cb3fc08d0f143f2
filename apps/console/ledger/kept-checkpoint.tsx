import type { ReactNode } from "react";
import { MAX_JSON_BODY_BYTES } from "#core";
import type { Comparison } from "#proof";
import { useChange } from "../api/queries.ts";
import { Card } from "../ui/card.tsx";
import { Input } from "../ui/field.tsx";
import { Form } from "../ui/form.tsx";
import { Notice } from "../ui/notice.tsx";
import { Text } from "../ui/text.tsx";

const KEYS = "/.well-known/countersign-receipt-keys.json";

const bytesOf = async (source: Blob | Response): Promise<Uint8Array> => new Uint8Array(await source.arrayBuffer());

async function check(form: FormData): Promise<Comparison> {
  const { compareWithLedger } = await import("./compare.ts");
  const file = form.get("file") as File;
  return compareWithLedger(
    file.name,
    await bytesOf(file.slice(0, MAX_JSON_BODY_BYTES)),
    await bytesOf(await fetch(KEYS)),
  );
}

export function KeptCheckpoint(): ReactNode {
  const checking = useChange(check);
  const { data } = checking;
  return (
    <Card title="Check a kept checkpoint">
      <Form change={checking} submit="Check it against the ledger">
        <Input
          label="Checkpoint file"
          hint="One that you downloaded here, or that a webhook got. Your browser checks the server's proof."
          name="file"
          type="file"
          required
        />
      </Form>
      {data && (
        <Notice
          tone={data.ok ? "good" : "bad"}
          title={data.ok ? "It fits the ledger" : "It does not fit the ledger"}
          announce
        >
          <p>
            <Text>{data.verdict}</Text>
          </p>
        </Notice>
      )}
    </Card>
  );
}
