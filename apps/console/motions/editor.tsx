import { type ReactNode, useRef, useState } from "react";
import type { Validated } from "#api";
import { api } from "../api/client.ts";
import { isRefusal } from "../api/error.ts";
import { useChange } from "../api/queries.ts";
import { useDraft } from "../saving/drafts.ts";
import { type Current, Editor } from "../saving/editor.tsx";
import { FieldError } from "../saving/faults.ts";
import { Button } from "../ui/button.tsx";
import { Card } from "../ui/card.tsx";
import { Lines } from "../ui/field.tsx";
import { useGo } from "../ui/go.tsx";
import { Refused } from "../ui/outcome.tsx";
import { Describe } from "./describe.tsx";
import { Verdict } from "./verdict.tsx";

const FORM = "motion";

const OUTLINE = `name: my-motion
title: My motion
trigger: manual
steps:
  - id: doubled
    map: "[1, 2, 3]"
    to: = item * 2
output: = steps.doubled
`;

interface Newest {
  source: string;
  /** Empty for a motion that is not stored yet. */
  digest: string;
}

async function newestOf(name: string | undefined): Promise<Current<Newest>> {
  if (!name) return { value: { source: OUTLINE, digest: "" }, etag: "" };
  const { latestVersion: version } = await api.call("GET /motions/:name", { params: { name } });
  const value = await api.call("GET /motions/:name/versions/:version", { params: { name, version } });
  return { value, etag: value.digest };
}

function selectLine(area: HTMLTextAreaElement, line: number): void {
  const lines = area.value.split("\n");
  const start = lines.slice(0, line - 1).reduce((length, text) => length + text.length + 1, 0);
  // A browser scrolls to the caret as the field takes the focus, and not to a range.
  area.setSelectionRange(start, start);
  area.focus();
  area.setSelectionRange(start, start + (lines[line - 1]?.length ?? 0));
}

/** It edits the newest version of the motion with that name. With no name, a model may draft a new one. */
export function MotionEditor({ name }: { name?: string }): ReactNode {
  const go = useGo();
  const draft = useDraft(FORM);
  // No form shows this draft, so the page offers its text to copy.
  const replaced = useDraft(`${FORM} replaced`);
  const area = useRef<HTMLTextAreaElement>(null);
  const [checked, setChecked] = useState<Validated & { source: string; typed: string | undefined }>();
  const typed = draft.entries.source?.typed;

  async function validate(source: string): Promise<boolean> {
    setChecked(undefined);
    const validation = await api.call("POST /motions/validation", { body: { source } });
    setChecked({ ...validation, source, typed });
    return validation.valid;
  }
  const validating = useChange(validate);

  async function commit(source: string, replaces: string): Promise<Record<string, unknown>> {
    validating.reset();
    if (!(await validate(source))) throw new FieldError("source", "Nothing was committed. See Validation.");
    return api
      .call("POST /commands/:name", { params: { name: "commit_motion" }, body: { source, replaces } })
      .catch((error) => {
        if (!isRefusal(error, "precondition_failed") || error.details.name === name) throw error;
        throw new FieldError(
          "source",
          `There is a motion named ${error.details.name} already. Give yours another name.`,
        );
      });
  }

  return (
    <>
      {!name && (
        <Describe
          onComposed={(composed) => {
            // Read now, since the YAML can be typed in while the model works.
            const before = draft.entries.source;
            if (before && before.typed !== composed.source) replaced.change({ source: before });
            draft.change({ source: { label: "YAML", kind: "text", typed: composed.source, was: OUTLINE, etag: "" } });
            setChecked({ ...composed, typed: composed.source });
          }}
        />
      )}
      <div className="pair">
        <Card title="Definition">
          <Editor
            name={FORM}
            source={{ key: ["motion", name], read: () => newestOf(name) }}
            save={(form, { stored }) => commit(String(form.get("source")).replaceAll("\r\n", "\n"), stored.digest)}
            submit="Commit"
            onDone={(committed) => go(`motions/${committed.name}`)}
            beside={
              <Button busy={validating.isPending} onClick={() => validating.mutate(area.current?.value ?? "")}>
                Validate
              </Button>
            }
          >
            {({ source }) => (
              <Lines
                ref={area}
                label="YAML"
                hint="Its JSON Schema is at /api/motion.schema.json. Committing stores a version, and turns nothing on."
                name="source"
                className="code"
                rows={24}
                spellCheck={false}
                defaultValue={source}
              />
            )}
          </Editor>
        </Card>
        <Card title="Validation">
          {validating.error && <Refused error={validating.error} />}
          {checked && checked.typed !== typed && <p className="aside">The YAML has changed since this validation.</p>}
          {checked ? (
            <Verdict checked={checked} onLine={(line) => area.current && selectLine(area.current, line)} />
          ) : (
            <p className="aside">
              {validating.isPending
                ? "Validating…"
                : "Validation checks each command and field against what you may use, and previews reads on a sample. It never runs a write."}
            </p>
          )}
        </Card>
      </div>
    </>
  );
}
