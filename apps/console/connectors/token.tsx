import type { ReactNode } from "react";
import { connectCommand, type Output } from "#api";
import { api } from "../api/client.ts";
import { Ask } from "../ui/dialog.tsx";
import { Input } from "../ui/field.tsx";
import { textIn } from "../ui/form.tsx";
import { ShownOnce } from "../ui/outcome.tsx";
import { Code } from "../ui/text.tsx";

export function ConnectorToken({ token }: Output<"POST /connectors">): ReactNode {
  return (
    <ShownOnce title="The command, with its token" secret={connectCommand(location.origin, token)}>
      Run it where the servers are. <Code>mcp.json</Code> lists them under <Code>mcpServers</Code>, as a host's file
      does.
    </ShownOnce>
  );
}

export function NewConnector(): ReactNode {
  return (
    <Ask
      label="New connector"
      title="New connector"
      submit="Make the token"
      send={(form) => api.call("POST /connectors", { body: { name: textIn(form, "name") } })}
      answer={(made) => <ConnectorToken {...made} />}
    >
      <Input label="Name" hint="Lower case, such as office." name="name" autoComplete="off" required />
    </Ask>
  );
}

export function TokenActions({ name }: { name: string }): ReactNode {
  return (
    <div className="actions">
      <Ask
        label="Replace the token"
        about={name}
        title={`Replace the token of ${name}?`}
        submit="Replace"
        danger
        send={() => api.call("POST /connectors", { body: { name, replace: true } })}
        answer={(made) => <ConnectorToken {...made} />}
      >
        <p>The old token ends at once, and open requests for its providers become void. The providers stay.</p>
      </Ask>
      <Ask
        label="Revoke"
        about={name}
        title={`Revoke ${name}?`}
        submit="Revoke"
        danger
        send={() => api.call("DELETE /connectors/:name", { params: { name } })}
      >
        <p>It is cut off at once. Its providers stay, and cannot be reached until the name has a new token.</p>
      </Ask>
    </div>
  );
}
