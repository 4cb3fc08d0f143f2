import { Refusal } from "./refusal.ts";

export const ROLES = ["admin", "author", "reviewer", "auditor"] as const;
export type Role = (typeof ROLES)[number];

/** The last entry of a tenant's ledger. */
export interface Head {
  readonly seq: number;
  readonly hash: string;
}

/** A head, and the hash of the last entry that changed anything. An entry that only records a call does not. */
export interface Position extends Head {
  readonly state: string;
}

declare const verified: unique symbol;

/** A member, verified for this request. Only the identity package can make one. */
export interface Principal {
  readonly [verified]: true;
  readonly tenantId: string;
  readonly tenantSlug: string;
  readonly memberId: string;
  readonly kind: "person" | "service";
  readonly name: string;
  readonly email: string;
  readonly roles: readonly Role[];
  /** The names of the member's teams, in order. */
  readonly groups: readonly string[];
  /** `trusted` is false for a client that registered itself, as MCP hosts do. */
  readonly client: { readonly id: string; readonly name: string; readonly trusted: boolean };
  readonly grantId: string;
  readonly scopes: readonly string[];
  readonly signIn: { readonly at: Date; readonly methods: readonly string[] };
  readonly expiresAt: Date;
  /** The ledger head, read after the HTTP request arrived. What was cached at this head is current for it. */
  readonly head: Position;
  /** The HTTP request, for the records of its calls. A job has none. */
  via?: { readonly address: string | undefined; readonly requestId: string; isRecorded: boolean };
  /** The record of the call on whose behalf this principal reads. */
  readonly partOf?: object;
  /** Set when the request came to a tool set's URL: whether the set has a command of this name. */
  readonly inToolSet?: (command: string) => boolean;
}

/** The service account that applies the set-up. It is the only kind with the role admin, and is kept to those routes. */
export const isSetUpAccount = ({ kind, roles }: { kind: string; roles: readonly Role[] }): boolean =>
  kind === "service" && roles.includes("admin");

/** Who made a change, as the ledger records it. */
export type Actor =
  { readonly memberId: string; readonly client?: { readonly id: string } } | { readonly system: "operator" | "system" };

export const OPERATOR: Actor = { system: "operator" };
export const SYSTEM: Actor = { system: "system" };

const HOLDERS = {
  read: ROLES,
  write: ["author", "admin"],
  decide: ["reviewer"],
  seeRequests: ["reviewer", "auditor", "admin"],
  audit: ["auditor", "admin"],
  administer: ["admin"],
} as const satisfies Record<string, readonly Role[]>;

export type Permission = keyof typeof HOLDERS;

export function rolesWith(permission: Permission): readonly Role[] {
  return HOLDERS[permission];
}

export function can(member: { readonly roles: readonly Role[] }, permission: Permission): boolean {
  return rolesWith(permission).some((role) => member.roles.includes(role));
}

/** `action` completes the sentence "Only an admin may …". */
export function requirePermission(
  member: Pick<Principal, "roles" | "client">,
  permission: Permission,
  action: string,
): void {
  if (!can(member, permission)) {
    const roles = rolesWith(permission).join(" or ");
    throw new Refusal(
      "policy_denied",
      `Only a member with the role ${roles} may ${action}. Ask an admin for the role.`,
    );
  }
  // A host may not administer: a model that could invite a reviewer could approve its own requests.
  if (permission === "administer" && !member.client.trusted) {
    throw new Refusal("policy_denied", `A connected host may not ${action}. Use the console or the countersign CLI.`);
  }
}

export const DECIDE_SCOPE = "approvals:decide";

/** The ledger subject of whatever changes a member or their sign-in. */
export const memberUri = (id: string): string => `countersign://members/${id}`;

/** The ledger subject of what happens to the tenant as a whole. */
export const TENANT_URI = "countersign://tenant";
