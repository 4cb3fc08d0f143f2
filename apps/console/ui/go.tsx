import { Link, useNavigate, useSearch } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useSession } from "../session/member.ts";
import { Icon } from "./icon.tsx";

interface GoProps {
  /** An address under the tenant's own, such as `documents/risk-register`. */
  to: string;
  search?: Record<string, number | string>;
  /** Whether the link stops being the current one on the pages beneath its own. */
  exact?: boolean;
  className?: string;
  children: ReactNode;
}

const addressOf = (tenant: string, to: string): string => `/t/${tenant}${to && `/${to}`}`;

export function Go({ to, exact = true, ...rest }: GoProps): ReactNode {
  const { me } = useSession();
  return <Link to={addressOf(me.tenant.slug, to)} activeOptions={{ exact }} {...rest} />;
}

export function useGo(): (to: string) => Promise<void> {
  const { me } = useSession();
  const navigate = useNavigate();
  // It is called when a form has been sent, and before that form knows that it was saved.
  return (to) => navigate({ to: addressOf(me.tenant.slug, to), ignoreBlocker: true });
}

type Search<Name extends string> = Partial<Record<Name, string>>;

/** Values that a page keeps in its address, so that a reload, Back and a shared link all keep them. */
export function useAddress<Name extends string>(
  names: readonly Name[],
): [Search<Name>, (values: Search<Name>, how?: { replace: boolean }) => void] {
  const search: Record<string, unknown> = useSearch({ strict: false });
  const navigate = useNavigate();
  // The router reads a value that looks like JSON, such as 2026, as JSON.
  const given = names.flatMap((name) => (search[name] ? [[name, String(search[name])]] : []));
  return [
    Object.fromEntries(given),
    (values, how) => void navigate({ to: ".", search: values, resetScroll: false, ...how }),
  ];
}

export function Back({ to, children }: Pick<GoProps, "to" | "children">): ReactNode {
  return (
    <Go to={to} className="back">
      <Icon name="back" />
      {children}
    </Go>
  );
}
