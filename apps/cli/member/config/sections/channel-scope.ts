// A channel's `team` and `showSummary`. They have a step of their own, because dual control may hold it.
import type { ChannelScope } from "#api";
import { changeOf, differing } from "../compare.ts";
import type { Planning, Step } from "../section.ts";

export type WrittenScope = { team?: string | undefined; showSummary?: boolean | undefined };

export const writtenScope = ({ team, showSummary }: ChannelScope): WrittenScope => ({
  ...(team && { team }),
  ...(showSummary && { showSummary }),
});

/** The steps that make the team, if the file does. A team that will not exist is a fault. */
export async function teamSteps(name: string, { team }: WrittenScope, context: Planning): Promise<Step[]> {
  if (!team) return [];
  const { api, earlier, fault } = context;
  const steps = earlier.filter(({ path: [section, group] }) => section === "groups" && group === team);
  const made = steps.filter(({ action }) => action === "add");
  const exists = made.length > 0 || (await api.list("GET /groups")).some((group) => group.name === team);
  if (!exists || steps.some(({ action }) => action === "remove"))
    fault(["channels", name, "team"], exists ? "--prune would remove this team" : `there is no team "${team}"`);
  return made;
}

/** `now` is the scope that the channel has once `needs` are done. */
export function scopeSteps(
  name: string,
  written: WrittenScope,
  now: ChannelScope,
  needs: Step[],
  { api }: Planning,
): Step[] {
  const body = { team: written.team ?? null, showSummary: written.showSummary ?? false };
  const changed = differing(body, now);
  async function apply(): Promise<void> {
    const id = (await api.call("GET /notifications")).channels.find((one) => one.name === name)?.id ?? "";
    await api.call("PUT /notifications/channels/:id/scope", { params: { id }, body });
  }
  return changed.length > 0
    ? [
        {
          action: "change",
          path: ["channels", name],
          detail: changed.join(", "),
          ...changeOf(changed, now, body),
          needs,
          apply,
        },
      ]
    : [];
}
