// What two replicas say to each other about one link. During an upgrade they are of different releases.
import type { AnswerFrame, LinkRequest } from "./exchange.ts";

/** To the replica that has the link. `from` is where answers go, and `id` is the caller's number for an exchange. */
export type ToLink = { from: string } & (
  | { type: "request"; id: number; request: LinkRequest }
  | { type: "abort"; id: number }
  /** Sent with each heartbeat: the caller still reads `open` of its exchanges to `lastId`, and `taken` were claimed. */
  | { type: "check"; lastId: number; open: number[]; taken: number[] }
);

/** Messages of one `series` are numbered from 0, so that one which is lost or repeated is noticed. */
export interface FromLink {
  series: string;
  number: number;
  frames: AnswerFrame[];
}
