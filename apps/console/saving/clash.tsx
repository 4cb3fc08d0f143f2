import { type ReactNode, useMemo } from "react";
import { Difference } from "../documents/diff.tsx";
import { Button } from "../ui/button.tsx";
import { Notice } from "../ui/notice.tsx";
import { Text } from "../ui/text.tsx";
import { combine } from "./combine.ts";
import type { FieldState } from "./use-field.ts";

interface ClashProps {
  label: string;
  clash: NonNullable<FieldState["clash"]>;
  /** For a field of one line: their value, as the field would show it. */
  shown: string | undefined;
  onSettled(): void;
}

/** Two versions of one field. The form cannot be sent until one is chosen. */
export function Clash({ label, clash: { was, mine, theirs, settle }, shown, onSettled }: ClashProps): ReactNode {
  const combined = useMemo(() => combine(was, mine, theirs), [was, mine, theirs]);
  const choose = (value: string) => (): void => {
    settle(value);
    onSettled();
  };
  return (
    <div className="clash" tabIndex={-1}>
      <Notice tone="warning" title={`Someone else has changed “${label}” too`}>
        <p>
          Yours is in the field above. {shown === undefined ? "This is what they changed:" : "Theirs is: "}
          {shown !== undefined && <strong>{shown ? <Text>{shown}</Text> : "empty"}</strong>}
        </p>
        {shown === undefined && <Difference before={was} after={theirs} />}
        <div className="actions">
          {combined !== undefined && shown === undefined && <Button onClick={choose(combined)}>Combine both</Button>}
          <Button onClick={choose(mine)}>Keep mine</Button>
          <Button onClick={choose(theirs)}>Use theirs</Button>
        </div>
      </Notice>
    </div>
  );
}
