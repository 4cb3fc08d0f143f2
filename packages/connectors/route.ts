import type { ConnectorServer } from "#api";
import { sha256 } from "#core";
import type { Whereabouts } from "./presence.ts";

export interface Wanted {
  kind: ConnectorServer["kind"];
  /** The instance that has the exchange's session. */
  pinned: string | undefined;
  /** The instance that had the call's last round. It is chosen, or waited for, unless it has gone. */
  preferred?: string | undefined;
  /** Equal keys go to one instance while it lives. */
  key: string;
  /** The links that this exchange has missed. */
  missed: ReadonlySet<string>;
  /** The instances that have turned it down because they are stopping. */
  stopping: ReadonlySet<string>;
}

export type Route = { instance: string; link: string } | "wait" | "away" | "session gone" | "no such server";

/** Chooses the instance for one exchange, by rendezvous hashing unless it has a session. */
export function chooseRoute(all: Whereabouts[], { kind, pinned, preferred, key, missed, stopping }: Wanted): Route {
  const instances = all.filter(({ instance }) => !stopping.has(instance));
  const linked = instances.filter((one): one is Whereabouts & { link: string } => one.link !== null);
  const known = pinned ?? preferred;
  const own = linked.find(({ instance }) => instance === known);
  if (own) return own;
  if (instances.some(({ instance, isAwaited }) => instance === known && isAwaited)) return "wait";
  if (pinned) {
    // With no other instance to go to, the session is kept: its own may come back.
    if (linked.some(({ isAttached }) => isAttached)) return "session gone";
    return instances.some(({ isAwaited }) => isAwaited) ? "wait" : "away";
  }
  // One that has not been heard lately is still tried last, since it may be Postgres that was away.
  const rank = ({ link, isAttached, instance }: (typeof linked)[number]): string =>
    `${Number(missed.has(link))}${Number(!isAttached)}${sha256(`${instance} ${key}`)}`;
  const [best] = linked.filter((one) => one.kind === kind).sort((a, b) => (rank(a) < rank(b) ? -1 : 1));
  if (best) return best;
  if (instances.some((one) => one.isAwaited && one.kind === kind)) return "wait";
  return linked.some(({ isAttached }) => isAttached) ? "no such server" : "away";
}
