import type { ReactNode } from "react";
import type { RuleState } from "#api";
import { useAll } from "../api/queries.ts";
import { useSession } from "../session/member.ts";
import { Go } from "../ui/go.tsx";
import { Notice } from "../ui/notice.tsx";
import { Text } from "../ui/text.tsx";
import { canReview, useNames } from "./people.tsx";

export function RuleWarnings({
  state: { name, problem, lackPasskey },
  children,
}: {
  state: RuleState;
  children?: ReactNode;
}): ReactNode {
  const nameOf = useNames();
  // The problem then names the operator's command, since an admin can do neither.
  const locked = useSession().me.tenant.dualControl && name === "dual_control";
  return (
    <>
      {problem && (
        <Notice tone="bad" title="Nobody can satisfy a rule">
          <p>
            <Text>{problem}</Text> {!locked && "Add a reviewer, or change the rule."} {children}
          </p>
        </Notice>
      )}
      {lackPasskey.length > 0 && (
        <Notice tone="warning" title="Some reviewers lack the passkey that a rule asks for">
          <p>
            <Text>{lackPasskey.map(nameOf).join(", ")}</Text> cannot approve before adding one under Account. {children}
          </p>
        </Notice>
      )}
    </>
  );
}

/** The warnings of all rules in force. */
export function RuleAdvice(): ReactNode {
  const { me } = useSession();
  const rules = useAll("GET /rules").data ?? [];
  const inForce = rules.filter(({ name }) => name !== "dual_control" || me.tenant.dualControl);
  // Hundreds of a provider's commands may share one rule, and so one warning.
  const warning = ({ problem, lackPasskey }: RuleState): string => `${problem} ${lackPasskey}`;
  const distinct = inForce.filter(
    (state, index) => inForce.findIndex((other) => warning(other) === warning(state)) === index,
  );
  return (
    <>
      {distinct.map((state) => (
        <RuleWarnings key={state.name} state={state}>
          <Go to="settings/approvals">
            See the rule “<Text>{state.title}</Text>”
          </Go>
        </RuleWarnings>
      ))}
    </>
  );
}

/** Warnings that an admin should see without looking for them. */
export function Advice(): ReactNode {
  const { me } = useSession();
  const secondPerson = useAll("GET /members").data?.some((member) => canReview(member) && member.id !== me.id);
  return (
    <>
      <RuleAdvice />
      {secondPerson && !me.tenant.dualControl && (
        <Notice tone="info" title="Turn on dual control">
          <p>
            Until you do, one admin alone can weaken a rule or make a reviewer.{" "}
            <Go to="settings/approvals">Set it up</Go>
          </p>
        </Notice>
      )}
    </>
  );
}
