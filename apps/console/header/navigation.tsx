import type { ReactNode } from "react";
import type { Role } from "#core";
import { useResource } from "../api/queries.ts";
import { ADMINS, AUDITORS, isAmong, useSession } from "../session/member.ts";
import { Go } from "../ui/go.tsx";
import { Text } from "../ui/text.tsx";
import { Menu } from "./menu.tsx";

interface Destination {
  to: string;
  label: string;
  /** Who sees the link, if not everyone. The API enforces the roles. */
  roles?: Role[];
  /** The kit that must be on. */
  kit?: string;
}

const RECORDS: Destination[] = [
  { to: "documents", label: "Documents" },
  { to: "filings", label: "Filings" },
  { to: "notes", label: "Notes", kit: "notes" },
  { to: "ledger", label: "Ledger", roles: AUDITORS },
  { to: "calls", label: "Calls", roles: AUDITORS },
];

const AUTOMATION: Destination[] = [
  { to: "workflows", label: "Workflows" },
  { to: "motions", label: "Motions", kit: "motions" },
  { to: "providers", label: "Providers", roles: AUDITORS },
  { to: "connectors", label: "Connectors", roles: AUDITORS },
  { to: "access", label: "Access", roles: AUDITORS },
];

const ADMINISTRATION: Destination[] = [{ to: "settings", label: "Settings", roles: ADMINS }];

const PERSONAL: Destination[] = [
  { to: "account", label: "Account" },
  { to: "connect", label: "Connect a host" },
];

/** The Inbox and Settings are one press away, and every other page is in one of three menus. */
export function Navigation(): ReactNode {
  const { me } = useSession();
  const kits = useResource("GET /kits").data?.items;
  const isOn = (kit: string): boolean => kits?.some(({ name, enabled }) => name === kit && enabled) ?? false;
  const links = (destinations: Destination[]): ReactNode =>
    destinations
      .filter(({ roles, kit }) => (!roles || isAmong(me, roles)) && (!kit || isOn(kit)))
      .map(({ to, label }) => (
        <li key={to}>
          <Go to={to} exact={false}>
            {label}
          </Go>
        </li>
      ));
  const who = (
    <span className="who">
      <Text>{me.name}</Text>{" "}
      <span className="aside">
        <Text>{me.tenant.name}</Text>
      </span>
    </span>
  );
  return (
    <>
      <nav aria-label="Console" className="places">
        <ul>
          <li>
            <Go to="">Inbox</Go>
          </li>
          <Menu label="Records">{links(RECORDS)}</Menu>
          <Menu label="Automation">{links(AUTOMATION)}</Menu>
          {links(ADMINISTRATION)}
        </ul>
      </nav>
      <nav aria-label="You" className="personal">
        <ul>
          <Menu label={who}>{links(PERSONAL)}</Menu>
        </ul>
      </nav>
    </>
  );
}
