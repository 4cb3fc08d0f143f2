import type { ReactNode } from "react";
import { VERIFIER_PAGE } from "#api";
import { Copyable } from "./copyable.tsx";

const KEYS = "countersign-receipt-keys.json";

export function HowToVerify({ bundle }: { bundle: string }): ReactNode {
  return (
    <div className="part">
      <h3>To verify it</h3>
      <p className="aside">
        Save the{" "}
        <a href={`/.well-known/${KEYS}`} download>
          public keys
        </a>{" "}
        beside it, and run this. It names whatever was changed, added or removed.
      </p>
      <Copyable name="the command">{`countersign verify ${bundle} --jwks ${KEYS}`}</Copyable>
      <p className="aside">
        With no terminal, save the{" "}
        <a href={`/${VERIFIER_PAGE}`} download>
          offline verifier
        </a>
        , open it in a browser, and give it the bundle and the keys. It uploads nothing.
      </p>
    </div>
  );
}
