import type { ReactNode } from "react";
import type { Role } from "#core";
import { FieldError } from "../saving/faults.ts";
import { Check, Choices } from "../ui/field.tsx";
import { listIn } from "../ui/form.tsx";

const ROLES: Record<Role, { label: string; hint: string }> = {
  author: { label: "Author", hint: "Uploads documents, assembles drafts and asks to file." },
  reviewer: { label: "Reviewer", hint: "Approves and rejects requests." },
  auditor: { label: "Auditor", hint: "Reads every request, the ledger and bundles." },
  admin: { label: "Admin", hint: "Manages settings, and does what an author and an auditor do." },
};

export const rolesInWords = (roles: Role[]): string => roles.map((role) => ROLES[role].label).join(", ");

export function rolesIn(form: FormData): Role[] {
  const roles = listIn<Role>(form, "roles");
  if (roles.length === 0) throw new FieldError("roles", "Choose at least one role.");
  return roles;
}

export function RoleChoices({ held, offered = Object.keys(ROLES) }: { held: string[]; offered?: string[] }): ReactNode {
  return (
    <Choices legend="Roles" path="roles">
      {Object.entries(ROLES)
        .filter(([role]) => offered.includes(role))
        .map(([role, words]) => (
          <Check key={role} {...words} name="roles" value={role} defaultChecked={held.includes(role)} />
        ))}
    </Choices>
  );
}
