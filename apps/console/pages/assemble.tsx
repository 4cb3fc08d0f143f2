import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { type Citation, pinsOf } from "#api";
import { MAX_COMMENT_CHARS, MAX_NARRATIVE_CHARS } from "#core";
import { api } from "../api/client.ts";
import { useAll, useChange, useResource } from "../api/queries.ts";
import { PinFields, pinsIn } from "../documents/pins.tsx";
import { CitationsField, citationsIn } from "../records/citations-field.tsx";
import { AUTHORS } from "../session/member.ts";
import { Card } from "../ui/card.tsx";
import { Check, Field, Lines } from "../ui/field.tsx";
import { Form, textIn } from "../ui/form.tsx";
import { Back, useAddress, useGo } from "../ui/go.tsx";
import { OnlyFor } from "../ui/only-for.tsx";
import { Page } from "../ui/page.tsx";
import { Loaded } from "../ui/states.tsx";
import { Code } from "../ui/text.tsx";

const PERIOD = /^\d{4}-Q[1-4]$/;

/** What the fields start with. */
interface Start {
  /** The draft that they come from. */
  id?: string;
  period?: string;
  narrative?: string | null;
  citations?: Citation[];
  amendmentReason?: string | null;
  pins?: Record<string, number>;
}

function lastQuarter(now: Date): string {
  const quarters = now.getFullYear() * 4 + Math.floor(now.getMonth() / 3) - 1;
  return `${Math.floor(quarters / 4)}-Q${(quarters % 4) + 1}`;
}

async function startFrom(id: string | undefined): Promise<Start> {
  if (!id) return {};
  const [draft, { narrative }, { state }, { citations }] = await Promise.all([
    api.call("GET /drafts/:id", { params: { id } }),
    api.call("GET /drafts/:id/narrative", { params: { id } }),
    api.call("GET /drafts/:id/status", { params: { id } }),
    api.call("GET /drafts/:id/citations", { params: { id } }),
  ]);
  // An amendment of a filed amendment has a reason of its own.
  const amendmentReason = state === "filed" ? null : draft.amendmentReason;
  return { id, period: draft.period, narrative, citations, amendmentReason, pins: pinsOf(draft) };
}

function PeriodForm({ period, filed, start }: { period: string; filed: boolean; start: Start }): ReactNode {
  const go = useGo();
  const assemble = useChange((form: FormData) => {
    const body = {
      period,
      narrative: textIn(form, "narrative"),
      citations: citationsIn(form),
      amendment_reason: textIn(form, "amendment_reason") || undefined,
      versions: pinsIn(form),
      based_on: start.id,
      adopt: form.has("adopt") || undefined,
    };
    return api.call("POST /commands/:name", { params: { name: "assemble_compliance_pack" }, body });
  });
  return (
    <Form variant={period} change={assemble} submit="Assemble" onDone={({ draft_id }) => go(`drafts/${draft_id}`)}>
      {filed && (
        <Lines
          label="Reason for the amendment"
          hint="This period is filed already. Both filings will stay on the record."
          name="amendment_reason"
          rows={2}
          required
          maxLength={MAX_COMMENT_CHARS}
          defaultValue={start.amendmentReason ?? ""}
        />
      )}
      <Lines
        label="Narrative"
        hint="Optional Markdown. The pack says who wrote and who edited each section. None of them can approve it."
        name="narrative"
        rows={12}
        maxLength={MAX_NARRATIVE_CHARS}
        defaultValue={start.narrative ?? ""}
      />
      <CitationsField citations={start.citations} />
      {start.narrative && <Check name="adopt" label="I have read this text, and adopt it as mine" />}
      <PinFields pins={start.pins} />
    </Form>
  );
}

/** The address holds the period and the draft to start from. Each period has a form of its own, with its own text. */
function Assembly(): ReactNode {
  const [address, setAddress] = useAddress(["period", "from"]);
  const period = address.period && PERIOD.test(address.period) ? address.period : lastQuarter(new Date());
  const [entered, setEntered] = useState<string>();
  const filings = useAll("GET /filings");
  // An amendment starts from the filed text.
  const from = address.from ?? filings.data?.find((filing) => filing.period === period)?.draftId;
  const starting = useQuery({ queryKey: ["assemble from", from], queryFn: () => startFrom(from) });
  function choose(typed: string): void {
    setEntered(typed);
    if (PERIOD.test(typed)) setAddress({ ...address, period: typed }, { replace: true });
  }
  const typed = entered ?? period;
  return (
    <Card title="From the current documents">
      <Field label="Period" hint="A quarter, such as 2026-Q3. Each period keeps its own text.">
        {(control) => (
          <input {...control} value={typed} onChange={({ target }) => choose(target.value.trim().toUpperCase())} />
        )}
      </Field>
      <div hidden={typed !== period}>
        <Loaded query={filings} noun="the filings">
          {(all) => (
            <Loaded query={starting} noun="the earlier draft">
              {(start) => (
                <PeriodForm
                  key={period}
                  period={period}
                  filed={all.some((filing) => filing.period === period)}
                  start={start.period === period ? start : {}}
                />
              )}
            </Loaded>
          )}
        </Loaded>
      </div>
      <p className="aside">Assembling files nothing. You read the draft first, and then ask to file it.</p>
    </Card>
  );
}

function Sections(): ReactNode {
  const structure = useResource("GET /structure").data;
  const sections = structure && [
    ...structure.opening,
    ...structure.documents.map(({ title }) => title),
    ...structure.closing,
  ];
  return (
    <Card title="Sections">
      <p className="aside">These headings place the narrative's text. Those with none are named in one line.</p>
      <ul className="plain-list">
        {sections?.map((title) => (
          <li key={title}>
            <Code>{`## ${title}`}</Code>
          </li>
        ))}
      </ul>
    </Card>
  );
}

export function AssemblePage(): ReactNode {
  return (
    <Page title="Assemble a draft" before={<Back to="filings">Filings</Back>}>
      <OnlyFor roles={AUTHORS}>
        <div className="review">
          <Assembly />
          <Sections />
        </div>
      </OnlyFor>
    </Page>
  );
}
