import { type ReactNode, useState } from "react";
import { api } from "../api/client.ts";
import { useAll, useChange, useResource } from "../api/queries.ts";
import { AUTHORS, useSession } from "../session/member.ts";
import { type Slot, slot } from "../session/storage.ts";
import { Input, Lines } from "../ui/field.tsx";
import { Form, textIn } from "../ui/form.tsx";
import { Back, useGo } from "../ui/go.tsx";
import { OnlyFor } from "../ui/only-for.tsx";
import { Card, Page } from "../ui/page.tsx";
import { Code } from "../ui/text.tsx";

/** The narrative is kept, so that it survives a sign-in and can be corrected for another draft. */
const keptNarrative = (memberId: string): Slot<string> => slot(`narrative.${memberId}`);

function lastQuarter(now: Date): string {
  const quarters = now.getFullYear() * 4 + Math.floor(now.getMonth() / 3) - 1;
  return `${Math.floor(quarters / 4)}-Q${(quarters % 4) + 1}`;
}

function assemble(form: FormData): Promise<Record<string, unknown>> {
  const given = ["period", "narrative", "amendment_reason"].map((name) => [name, textIn(form, name) || undefined]);
  return api.call("POST /commands/:name", {
    params: { name: "assemble_compliance_pack" },
    body: Object.fromEntries(given),
  });
}

function AssembleForm(): ReactNode {
  const go = useGo();
  const narrative = keptNarrative(useSession().me.id);
  const [period, setPeriod] = useState(() => lastQuarter(new Date()));
  const filed = useAll("GET /filings").data?.some((filing) => filing.period === period);
  const structure = useResource("GET /structure").data;
  const sections = structure && [
    ...structure.opening,
    ...structure.documents.map(({ title }) => title),
    ...structure.closing,
  ];
  return (
    <div className="review">
      <Card title="From the current documents">
        <Form change={useChange(assemble)} submit="Assemble" onDone={({ draft_id }) => go(`drafts/${draft_id}`)}>
          <Input
            label="Period"
            hint="A quarter, such as 2026-Q3."
            name="period"
            required
            pattern="\d{4}-Q[1-4]"
            value={period}
            onChange={({ target }) => setPeriod(target.value.toUpperCase())}
          />
          {filed && (
            <Lines
              label="Reason for the amendment"
              hint="This period is filed already. Both filings will stay on the record."
              name="amendment_reason"
              rows={2}
              required
            />
          )}
          <Lines
            label="Narrative"
            hint="Optional Markdown. The pack marks every narrative as model-written, since no code has checked it."
            name="narrative"
            rows={12}
            defaultValue={narrative.read()}
            onChange={({ target }) => narrative.write(target.value)}
          />
        </Form>
        <p className="aside">Assembling files nothing. You read the draft first, and then ask to file it.</p>
      </Card>
      <Card title="Sections">
        <p className="aside">These headings place the narrative's text. A section with none says “Not provided”.</p>
        <ul className="plain-list">
          {sections?.map((title) => (
            <li key={title}>
              <Code>{`## ${title}`}</Code>
            </li>
          ))}
        </ul>
      </Card>
    </div>
  );
}

export function AssemblePage(): ReactNode {
  return (
    <Page title="Assemble a draft" before={<Back to="filings">Filings</Back>}>
      <OnlyFor roles={AUTHORS}>
        <AssembleForm />
      </OnlyFor>
    </Page>
  );
}
