import { type ReactNode, useRef, useState } from "react";
import type { Validated } from "#api";
import { api } from "../api/client.ts";
import { useChange } from "../api/queries.ts";
import { useSession } from "../session/member.ts";
import { slot } from "../session/storage.ts";
import { Button } from "../ui/button.tsx";
import { Lines } from "../ui/field.tsx";
import { useGo } from "../ui/go.tsx";
import { Refused } from "../ui/outcome.tsx";
import { Card } from "../ui/page.tsx";
import { Describe } from "./describe.tsx";
import { Verdict } from "./verdict.tsx";

const OUTLINE = `name: my-motion
title: My motion
trigger: manual
steps:
  - id: doubled
    map: "[1, 2, 3]"
    to: = item * 2
output: = steps.doubled
`;

function selectLine(area: HTMLTextAreaElement, line: number): void {
  const lines = area.value.split("\n");
  const start = lines.slice(0, line - 1).reduce((length, text) => length + text.length + 1, 0);
  // A browser scrolls to the caret as the field takes the focus, and not to a range.
  area.setSelectionRange(start, start);
  area.focus();
  area.setSelectionRange(start, start + (lines[line - 1]?.length ?? 0));
}

/** `from` is the version to start from. Without one, a model may draft it. */
export function Editor({ from }: { from?: { digest: string; source: string } }): ReactNode {
  const go = useGo();
  const area = useRef<HTMLTextAreaElement>(null);
  // The text is kept in sessionStorage, so that it survives a redirect to sign in.
  const kept = slot<string>(`motion.${useSession().me.id}.${from?.digest ?? "new"}`);
  const [source, setSource] = useState(() => kept.read() ?? from?.source ?? OUTLINE);
  const [checked, setChecked] = useState<Validated & { source: string }>();
  const write = (text: string): void => {
    setSource(text);
    kept.write(text);
  };
  const submit = useChange(async (commits: boolean) => {
    setChecked(undefined);
    const validation = await api.call("POST /motions/validation", { body: { source } });
    if (!commits || !validation.valid) return setChecked({ ...validation, source });
    const { name } = await api.call("POST /commands/:name", { params: { name: "commit_motion" }, body: { source } });
    kept.clear();
    return name;
  });
  const press = (commits: boolean) => (): void =>
    submit.mutate(commits, { onSuccess: (name) => name && go(`motions/${name}`) });
  return (
    <>
      {!from && (
        <Describe
          onComposed={(composed) => {
            write(composed.source);
            setChecked(composed);
          }}
        />
      )}
      <div className="pair">
        <Card title="Definition">
          <Lines
            ref={area}
            label="YAML"
            hint="Its JSON Schema is at /api/motion.schema.json. Committing stores a version, and turns nothing on."
            className="code"
            rows={24}
            spellCheck={false}
            value={source}
            onChange={({ target }) => write(target.value)}
          />
          {submit.error && <Refused error={submit.error} />}
          <div className="actions">
            <Button kind="primary" busy={submit.isPending} onClick={press(true)}>
              Commit
            </Button>
            <Button busy={submit.isPending} onClick={press(false)}>
              Validate
            </Button>
          </div>
        </Card>
        <Card title="Validation">
          {checked && checked.source !== source && <p className="aside">The YAML has changed since this validation.</p>}
          {checked ? (
            <Verdict checked={checked} onLine={(line) => area.current && selectLine(area.current, line)} />
          ) : (
            <p className="aside">
              {submit.isPending
                ? "Validating…"
                : "Validation checks each command and field against what you may use, and previews reads on a sample. It never runs a write."}
            </p>
          )}
        </Card>
      </div>
    </>
  );
}
