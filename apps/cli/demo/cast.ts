import type { Role } from "#core";

export const TENANTS = { acme: "Acme", globex: "Globex" } as const;

/** The first user becomes the tenant's first admin. */
export const USERS: Record<string, { name: string; roles: Role[] }> = {
  admin: { name: "Demo Admin", roles: ["admin"] },
  author: { name: "Demo Author", roles: ["author"] },
  reviewer: { name: "Demo Reviewer", roles: ["reviewer"] },
  reviewer2: { name: "Second Demo Reviewer", roles: ["author", "reviewer"] },
  auditor: { name: "Demo Auditor", roles: ["auditor"] },
};

export const emailOf = (user: string, tenant: string): string => `${user}@${tenant}.example`;
