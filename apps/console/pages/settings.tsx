import { useParams } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { Grants } from "../account/grants.tsx";
import { ADMINS } from "../session/member.ts";
import { RuleAdvice } from "../settings/advice.tsx";
import { CallArguments } from "../settings/call-arguments.tsx";
import { ClientPolicy } from "../settings/client-policy.tsx";
import { Clients } from "../settings/clients.tsx";
import { DualControl } from "../settings/dual-control.tsx";
import { Groups } from "../settings/groups.tsx";
import { IdentityProvider } from "../settings/identity-provider.tsx";
import { Invitations } from "../settings/invitations.tsx";
import { Kits } from "../settings/kits.tsx";
import { Members } from "../settings/members.tsx";
import { Model } from "../settings/model.tsx";
import { Notifications } from "../settings/notifications.tsx";
import { Rules } from "../settings/rules.tsx";
import { ScimTokens } from "../settings/scim-tokens.tsx";
import { Siem } from "../settings/siem.tsx";
import { PackStructure } from "../settings/structure.tsx";
import { SummaryTemplates } from "../settings/summary-templates.tsx";
import { ToolSets } from "../settings/tool-sets.tsx";
import { Go } from "../ui/go.tsx";
import { OnlyFor } from "../ui/only-for.tsx";
import { Page } from "../ui/page.tsx";

const SECTIONS: { to: string; label: string; content: ReactNode }[] = [
  {
    to: "settings",
    label: "Members",
    content: (
      <>
        <RuleAdvice />
        <Members />
        <Invitations />
      </>
    ),
  },
  {
    to: "settings/teams",
    label: "Teams",
    content: (
      <>
        <Groups />
        <ScimTokens />
      </>
    ),
  },
  {
    to: "settings/approvals",
    label: "Approvals",
    content: (
      <>
        <DualControl />
        <Rules />
        <SummaryTemplates />
      </>
    ),
  },
  {
    to: "settings/sign-in",
    label: "Sign-in",
    content: (
      <>
        <RuleAdvice />
        <IdentityProvider />
      </>
    ),
  },
  { to: "settings/tool-sets", label: "Tool sets", content: <ToolSets /> },
  { to: "settings/kits", label: "Kits", content: <Kits /> },
  { to: "settings/model", label: "Model", content: <Model /> },
  { to: "settings/pack", label: "Pack", content: <PackStructure /> },
  { to: "settings/notifications", label: "Notifications", content: <Notifications /> },
  {
    to: "settings/calls",
    label: "Calls",
    content: (
      <>
        <CallArguments />
        <Siem />
      </>
    ),
  },
  { to: "settings/hosts", label: "Hosts", content: <Grants whose="everyone's" /> },
  {
    to: "settings/clients",
    label: "Clients",
    content: (
      <>
        <Clients />
        <ClientPolicy />
      </>
    ),
  },
];

export function SettingsPage(): ReactNode {
  const { section } = useParams({ strict: false });
  const shown = SECTIONS.find(({ to }) => to === `settings/${section}`) ?? SECTIONS[0];
  return (
    <Page title="Settings">
      <OnlyFor roles={ADMINS}>
        <nav className="tabs" aria-label="Settings">
          {SECTIONS.map(({ to, label }) => (
            <Go key={to} to={to}>
              {label}
            </Go>
          ))}
        </nav>
        {shown?.content}
      </OnlyFor>
    </Page>
  );
}
