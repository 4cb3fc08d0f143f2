// The page that verifies a bundle offline. scripts/verifier-page.mjs makes one file of it.
import { type ComponentProps, type ReactNode, useRef, useState } from "react";
import { createRoot } from "react-dom/client";
import { z } from "zod";
import { VERSION } from "#core";
import type { Report } from "#verifier";
import { Button } from "../ui/button.tsx";
import { Card } from "../ui/card.tsx";
import { Notice } from "../ui/notice.tsx";
import { Text } from "../ui/text.tsx";
import { check } from "./check.ts";
import { Verdict } from "./verdict.tsx";

// The page's policy allows no code that is made at run time.
z.config({ jitless: true });

function Choice({ label, hint, name, ...input }: { label: string; hint: string } & ComponentProps<"input">): ReactNode {
  return (
    <div className="field">
      <label htmlFor={name}>{label}</label>
      <input type="file" id={name} name={name} aria-describedby={`${name}-help`} {...input} />
      <p id={`${name}-help`} className="aside">
        {hint}
      </p>
    </div>
  );
}

function Verifier(): ReactNode {
  const [{ isBusy = false, report, error }, setState] = useState<{ isBusy?: boolean; report?: Report; error?: string }>(
    {},
  );
  // A verdict belongs to the files that were chosen when it was asked for.
  const turn = useRef(0);
  const forget = (): void => {
    turn.current += 1;
    setState({});
  };
  const submit: ComponentProps<"form">["onSubmit"] = async (event) => {
    event.preventDefault();
    const own = ++turn.current;
    setState({ isBusy: true });
    const result = await check(new FormData(event.currentTarget)).then(
      (made) => ({ report: made }),
      ({ message }: Error) => ({ error: message }),
    );
    if (own === turn.current) setState(result);
  };
  return (
    <main className="stack">
      <h1>Verify a Countersign bundle</h1>
      <p>This page works offline, and uploads nothing. It runs the checks of Countersign {VERSION}.</p>
      <Card title="Files">
        <form className="form" onSubmit={submit} onChange={forget} onReset={forget}>
          <Choice name="bundle" label="Bundle" hint="The zip of a filing or of a request." required />
          <Choice
            name="keys"
            label="Public keys"
            hint="countersign-receipt-keys.json, which you fetched from the server yourself."
            required
          />
          <Choice
            name="checkpoints"
            label="Kept checkpoints"
            hint="Optional. They show that the ledger was not rewritten since."
            multiple
          />
          <Choice
            name="consistency"
            label="Consistency proofs"
            hint="Optional. The verdict says if a checkpoint needs one."
            multiple
          />
          <Choice
            name="certificate"
            label="Timestamp certificate"
            hint="Optional. That of the timestamp authority, or of its issuer."
          />
          <div className="actions">
            <Button type="submit" kind="primary" busy={isBusy}>
              Verify
            </Button>
            <Button type="reset">Clear</Button>
            <span role="status">{isBusy && "Checking…"}</span>
          </div>
        </form>
      </Card>
      {error !== undefined && (
        <Notice tone="bad" title="Nothing was checked." announce>
          <p>
            <Text>{error}</Text>
          </p>
        </Notice>
      )}
      {report && <Verdict {...report} />}
    </main>
  );
}

createRoot(document.getElementById("root") as HTMLElement).render(<Verifier />);
