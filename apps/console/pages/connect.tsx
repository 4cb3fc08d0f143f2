import type { ReactNode } from "react";
import { useAll } from "../api/queries.ts";
import { useSession } from "../session/member.ts";
import { TOOL_SET_COLUMNS } from "../settings/tool-sets.tsx";
import { Card } from "../ui/card.tsx";
import { Copyable } from "../ui/copyable.tsx";
import { Go } from "../ui/go.tsx";
import { Notice } from "../ui/notice.tsx";
import { Page } from "../ui/page.tsx";
import { Table } from "../ui/table.tsx";

interface Host {
  name: string;
  steps: string;
  settings(url: string): string;
}

const json = (value: object): string => JSON.stringify(value, null, 2);

const HOSTS: Host[] = [
  {
    name: "Claude",
    steps: "Under Customize (or Settings), then Connectors, add a custom connector with this address.",
    settings: (url) => url,
  },
  {
    name: "ChatGPT",
    steps:
      "In Settings, under Apps and Advanced settings, turn on developer mode. Choose Create app, with this address and OAuth.",
    settings: (url) => url,
  },
  {
    name: "VS Code",
    steps: "Add this to .vscode/mcp.json, then start the server.",
    settings: (url) => json({ servers: { countersign: { type: "http", url } } }),
  },
  {
    name: "Cursor",
    steps: "Add this to .cursor/mcp.json, then sign in from the MCP settings.",
    settings: (url) => json({ mcpServers: { countersign: { url } } }),
  },
  {
    name: "Claude Code",
    steps: "Run this, then use /mcp to sign in.",
    settings: (url) => `claude mcp add --transport http countersign ${url}`,
  },
  {
    name: "Codex CLI",
    steps: "Run this. It opens the sign-in page.",
    settings: (url) => `codex mcp add countersign --url ${url} --oauth-client-registration dcr`,
  },
  {
    name: "Gemini CLI",
    steps: "Add this to ~/.gemini/settings.json, then type /mcp auth countersign.",
    settings: (url) => json({ mcpServers: { countersign: { type: "http", url } } }),
  },
  {
    name: "opencode",
    steps: "Add this to ~/.config/opencode/opencode.json, then run opencode mcp auth countersign.",
    settings: (url) => json({ mcp: { countersign: { type: "remote", url } } }),
  },
];

export function ConnectPage(): ReactNode {
  const { mcp } = useSession().me.tenant;
  const sets = useAll("GET /tool-sets").data ?? [];
  return (
    <Page title="Connect a host">
      <Card title="Your MCP address">
        <Copyable name="the MCP address">{mcp}</Copyable>
        <p className="aside">
          A host sends you here to sign in, and then acts with your roles. It can ask for an approval, and can never
          give one. See or revoke your hosts in <Go to="account">your account</Go>.
        </p>
      </Card>
      {sets.length > 0 && (
        <Card title="Addresses with fewer tools">
          <Table label="Tool sets" columns={TOOL_SET_COLUMNS} rows={sets} keyOf={({ name }) => name} />
        </Card>
      )}
      {!mcp.startsWith("https:") && (
        <Notice tone="info" title="Only hosts on this machine can reach this address">
          <p>Claude and ChatGPT connect from their own servers, so they need Countersign at a public HTTPS address.</p>
        </Notice>
      )}
      <div className="pair">
        {HOSTS.map(({ name, steps, settings }) => (
          <Card key={name} title={name}>
            <p>{steps}</p>
            <Copyable name={`the settings for ${name}`}>{settings(mcp)}</Copyable>
          </Card>
        ))}
      </div>
      <Card title="If a host cannot connect">
        <p>This walks the same steps as a host, and says what is wrong and how to fix it.</p>
        <Copyable name="the doctor command">{`countersign doctor ${mcp}`}</Copyable>
      </Card>
    </Page>
  );
}
