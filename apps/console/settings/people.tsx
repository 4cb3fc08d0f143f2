import type { ReactNode } from "react";
import { useAll } from "../api/queries.ts";
import type { Member } from "../api/shapes.ts";
import { Check } from "../ui/field.tsx";

export const canReview = ({ kind, roles }: Member): boolean => kind === "person" && roles.includes("reviewer");

export function useNames(): (id: string) => string {
  const { data } = useAll("GET /members");
  return (id) => (data ? (data.find((member) => member.id === id)?.name ?? "a former member") : "…");
}

/** Every reviewer, and whoever was chosen and has since lost the role or left, so that saving drops nobody unseen. */
export function PeopleChoices({ members, chosen }: { members: Member[]; chosen: string[] }): ReactNode {
  const former = chosen.filter((id) => !members.some((member) => member.id === id));
  const offered = [
    ...members.filter((member) => canReview(member) || chosen.includes(member.id)),
    ...former.map((id) => ({ id, name: "A former member", email: "They can no longer approve." })),
  ];
  if (offered.length === 0) return <p className="aside">There is no reviewer yet. Invite one under Members.</p>;
  return offered.map(({ id, name, email }) => (
    <Check key={id} label={name} hint={email} name="people" value={id} defaultChecked={chosen.includes(id)} />
  ));
}
