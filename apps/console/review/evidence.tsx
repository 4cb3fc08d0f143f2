import type { ReactNode } from "react";
import { forReading } from "#api";
import type { Finding } from "../api/shapes.ts";
import { Badge, type Tone } from "../ui/badge.tsx";
import { Card } from "../ui/card.tsx";
import { Json } from "../ui/json.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { Code, Text } from "../ui/text.tsx";
import type { Review, Source } from "./load.ts";

const SEVERITIES: Record<string, { tone: Tone; label: string }> = {
  blocking: { tone: "bad", label: "Blocks filing" },
  warning: { tone: "warning", label: "Warning" },
};

/** Words for the findings whose stored message speaks to a model. */
const FOR_PEOPLE: Record<string, string> = {
  already_filed: "This period is filed already. To amend that filing, assemble again and give a reason.",
};

export function Findings({ findings }: { findings: Finding[] }): ReactNode {
  return (
    <Card title="Findings" beside={<span className="aside">From checks in code, not a model</span>}>
      {findings.length === 0 ? (
        <p>The checks that ran found nothing. The draft lists them, and any that could not run.</p>
      ) : (
        <ul className="findings">
          {forReading(findings).map(({ code, severity, message }) => {
            const { tone, label } = SEVERITIES[severity] ?? { tone: "info", label: "Note" };
            return (
              <li key={code + message}>
                <Badge tone={tone}>{label}</Badge>
                <Text>{FOR_PEOPLE[code] ?? message}</Text>
              </li>
            );
          })}
        </ul>
      )}
    </Card>
  );
}

const SOURCE_COLUMNS: Column<Source>[] = [
  { heading: "Document", cell: ({ slug }) => <Text>{slug}</Text> },
  { heading: "Version", cell: ({ version }) => version },
  {
    heading: "As of",
    cell: ({ asOf }) => (
      <time dateTime={asOf}>
        <Text>{asOf}</Text>
      </time>
    ),
  },
  { heading: "SHA-256", cell: ({ sha256 }) => <Code>{sha256}</Code> },
];

/** Drawn from `request`, which the digest covers, and not from the copies beside it. */
export function ExactRequest({ review: { approval, draft, sources, mismatches } }: { review: Review }): ReactNode {
  const { request, definition, digest } = approval;
  const matches = mismatches.length === 0;
  return (
    <Card
      title="The exact request"
      beside={<Badge tone={matches ? "good" : "bad"}>{matches ? "Digest matches" : "Digest does not match"}</Badge>}
    >
      <div className="part">
        <h3>Command</h3>
        <Code>{request.command}</Code>
      </div>
      <div className="part">
        <h3>Input, as it will run</h3>
        <Json value={request.input} />
      </div>
      <div className="part">
        <h3>Digest</h3>
        <Code>{digest}</Code>
        <p className="aside">
          A decision holds for this digest alone. Your browser worked it out again from the request
          {draft && " and the draft's text"}.
        </p>
      </div>
      {/* The draft or the proposal above has shown these already, so they start folded. */}
      {sources.length > 0 && (
        <details>
          <summary>Sources: {sources.length} document versions</summary>
          <p className="aside">While the request is open, a newer version of any one makes it void.</p>
          <Table label="Sources" columns={SOURCE_COLUMNS} rows={sources} keyOf={({ slug }) => slug} />
        </details>
      )}
      <details>
        <summary>Subject: what it acts on</summary>
        <Json value={request.subject} />
      </details>
      <details>
        <summary>The command's definition</summary>
        <Json value={definition} />
      </details>
    </Card>
  );
}
