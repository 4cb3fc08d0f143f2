import { type Context, createContext, use } from "react";
import type { Role } from "#core";
import type { Me } from "../api/shapes.ts";

export interface Session {
  me: Me;
  /** Signs out, and replaces the console in every tab with a page that says so. */
  leave(): Promise<void>;
}

export const SessionContext: Context<Session | undefined> = createContext<Session | undefined>(undefined);

export function useSession(): Session {
  const session = use(SessionContext);
  if (!session) throw new Error("useSession needs a SessionContext above it.");
  return session;
}

export const ADMINS: Role[] = ["admin"];
export const AUTHORS: Role[] = ["author", "admin"];
export const AUDITORS: Role[] = ["auditor", "admin"];

/** Only for deciding what to show. The API enforces the roles. */
export const isAmong = (me: Me, roles: Role[]): boolean => roles.some((role) => me.roles.includes(role));
