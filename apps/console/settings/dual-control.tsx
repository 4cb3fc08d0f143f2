import type { ReactNode } from "react";
import { api } from "../api/client.ts";
import { useSession } from "../session/member.ts";
import { Badge } from "../ui/badge.tsx";
import { Card } from "../ui/card.tsx";
import { Ask } from "../ui/dialog.tsx";

export function DualControl(): ReactNode {
  const on = useSession().me.tenant.dualControl;
  const label = on ? "Turn off" : "Turn on";
  return (
    <Card title="Dual control" beside={<Badge tone={on ? "good" : "warning"}>{on ? "On" : "Off"}</Badge>}>
      <p>
        With dual control on, whatever loosens control waits for a reviewer's approval: weakening a rule, inviting
        someone or giving them a role, resetting a sign-in, and turning it off.
      </p>
      <div className="actions">
        <Ask
          label={label}
          title={`${label} dual control?`}
          submit={`${label} dual control`}
          danger={on}
          send={() => api.call("PUT /dual-control", { body: { enabled: !on } })}
        >
          <p>
            {on
              ? "A reviewer must approve this. After that, one admin alone can loosen any control."
              : "Open invitations and reset links stop working. Turning it off again needs a reviewer's approval."}
          </p>
        </Ask>
      </div>
    </Card>
  );
}
