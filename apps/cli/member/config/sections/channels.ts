import { z } from "zod";
import { channelUrl, emailAddress } from "#api";
import { label } from "#core";
import type { Channel } from "../../notifications.ts";
import { NewSecret } from "../new-secrets.ts";
import type { Planning, Section, Step } from "../section.ts";
import { scopeSteps, teamSteps, writtenScope } from "./channel-scope.ts";
import { NOT_A_REFERENCE, REFERENCE } from "./credential.ts";

const scope = { team: label.optional(), showSummary: z.boolean().optional() };

// A Slack room's URL is itself the secret that lets anyone post there.
const Written = z.discriminatedUnion(
  "kind",
  [
    z.strictObject({ kind: z.literal("email"), address: emailAddress, ...scope }),
    z.strictObject({ kind: z.enum(["slack", "webhook"]), url: z.string().regex(REFERENCE, NOT_A_REFERENCE), ...scope }),
  ],
  "must be email, slack or webhook",
);
type Written = z.infer<typeof Written>;

function exported({ kind, name, address }: Channel): object {
  return address ? { kind, address } : { kind, url: `\${env:CHANNEL_${name.toUpperCase().replace(/\W+/g, "_")}_URL}` };
}

const shown = ({ kind, address, host }: Channel): object => ({ kind, to: address ?? host });

/** Where a new channel would send. Undefined if the one that is held is right. */
function placeOf(
  name: string,
  wanted: Written,
  held: Channel | undefined,
  { rotateSecrets, fault, lacksSecret }: Planning,
): { body: { address: string } | { url: string }; detail: string } | undefined {
  if (wanted.kind === "email") {
    const { address } = wanted;
    return held?.address === address ? undefined : { body: { address }, detail: address };
  }
  const variable = String(REFERENCE.exec(wanted.url)?.[1]);
  const url = process.env[variable];
  // Of a stored URL, only the host can be compared.
  if (held?.kind === wanted.kind && !(url && (rotateSecrets || URL.parse(url)?.host !== held.host))) return undefined;
  if (!channelUrl.safeParse(url).success) {
    const message = `the channel is new, so set the environment variable ${variable} to its http or https URL`;
    (url ? fault : lacksSecret)(["channels", name, "url"], message);
  }
  return { body: { url: url ?? "" }, detail: `${wanted.kind} (URL from $${variable})` };
}

export const channels: Section<Record<string, Written>> = {
  key: "channels",
  schema: z.record(label, Written),

  async read({ api }) {
    return Object.fromEntries(
      (await api.call("GET /notifications")).channels.map((one) => [
        one.name,
        { ...exported(one), ...writtenScope(one) },
      ]),
    );
  },

  async plan(wanted, context) {
    const { api, prune } = context;
    const held = (await api.call("GET /notifications")).channels;
    const unlisted = new Set(held.filter(({ name }) => !Object.hasOwn(wanted, name)));
    const remove = ({ id }: Channel): Promise<unknown> =>
      api.send("DELETE /notifications/channels/:id", { params: { id } });
    const steps: Step[] = [];
    for (const [name, written] of Object.entries(wanted)) {
      const path = ["channels", name];
      const current = held.find((one) => one.name === name);
      const renamed =
        !current && [...unlisted].find(({ address }) => "address" in written && address === written.address);
      if (renamed) {
        unlisted.delete(renamed);
        const apply = (): Promise<unknown> =>
          api.call("PATCH /notifications/channels/:id", { params: { id: renamed.id }, body: { name } });
        steps.push({ action: "change", path, detail: `was named ${renamed.name}`, apply });
        continue;
      }
      const place = placeOf(name, written, current, context);
      if (!place) continue;
      const after = { kind: written.kind, to: "address" in written ? written.address : written.url };
      // Where a channel sends never changes, so that dual control sees the old one go.
      const apply = async (): Promise<NewSecret | undefined> => {
        if (current) await remove(current);
        const body = { kind: written.kind, name, team: written.team, ...place.body };
        const { secret } = await api.call("POST /notifications/channels", { body });
        return secret ? new NewSecret(secret) : undefined;
      };
      steps.push({
        action: current ? "change" : "add",
        path,
        detail: place.detail,
        before: current && shown(current),
        after,
        apply,
      });
    }
    for (const [name, written] of Object.entries(wanted)) {
      const own = steps.find(({ path }) => path[1] === name);
      const needs = await teamSteps(name, written, context);
      if (own) own.needs = needs;
      const kept = held.find((one) =>
        "address" in written ? one.address === written.address : !own && one.name === name,
      );
      const now = kept ?? { team: written.team ?? null, showSummary: false };
      steps.push(...scopeSteps(name, written, now, own ? [own] : needs, context));
    }
    for (const channel of prune ? unlisted : [])
      steps.push({
        action: "remove",
        path: ["channels", channel.name],
        before: shown(channel),
        late: true,
        apply: () => remove(channel),
      });
    return steps;
  },
};
