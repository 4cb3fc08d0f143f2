import type { Approval } from "../api/shapes.ts";

export interface Place {
  to: string;
  label: string;
}

/** The page for each change that dual control can hold, by a part of its command's name. The first match counts. */
const SETTINGS: [RegExp, Place][] = [
  [/identity_provider|password_sign_in|readmit/, { to: "settings/sign-in", label: "Open the sign-in settings" }],
  [/provider|mapping/, { to: "providers", label: "Open the providers" }],
  [/group|team|scim/, { to: "settings/teams", label: "Open the teams" }],
  [/rule|dual_control|summary_template/, { to: "settings/approvals", label: "Open the approval settings" }],
  [/member|reset_sign_in/, { to: "settings", label: "Open the members" }],
  [/client/, { to: "settings/clients", label: "Open the clients" }],
  [/kit/, { to: "settings/kits", label: "Open the kits" }],
  [/model/, { to: "settings/model", label: "Open the model's settings" }],
  [/structure/, { to: "settings/pack", label: "Open the pack's settings" }],
  [/channel/, { to: "settings/notifications", label: "Open the notifications" }],
];

export const isHeldChange = ({ ruleName }: Approval): boolean => ruleName === "dual_control";

/** The page on which the work behind a request goes on, if the console has one. */
export function originOf(approval: Approval): Place | undefined {
  const { command, input, motion } = approval.request;
  if (motion) return { to: `runs/${motion.run}`, label: "Open the motion's run" };
  if (command === "enable_motion") return { to: `motions/${input.name}`, label: "Open the motion" };
  if (!isHeldChange(approval)) return undefined;
  return SETTINGS.find(([part]) => part.test(command))?.[1] ?? { to: "settings", label: "Open the settings" };
}
