import { Link, useNavigate } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useSession } from "../session/member.ts";
import { Icon } from "./icon.tsx";

interface GoProps {
  /** An address under the tenant's own, such as `documents/risk-register`. */
  to: string;
  search?: Record<string, number>;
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
  return (to) => navigate({ to: addressOf(me.tenant.slug, to) });
}

export function Back({ to, children }: Pick<GoProps, "to" | "children">): ReactNode {
  return (
    <Go to={to} className="back">
      <Icon name="back" />
      {children}
    </Go>
  );
}
