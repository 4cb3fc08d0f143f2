/** The events that are notified. Apart from a motion's message and a summary, each says only what happened and where to look. */
export const HEADLINES = {
  "request.opened": "A request needs a review",
  "request.expiring": "A request is about to expire",
  "request.approved": "A request was approved",
  "request.rejected": "A request was rejected",
  "request.void": "A request became void, because something changed",
  "request.unknown": "The outcome of an approved call was lost, and a reviewer must resolve it",
  "request.corrected": "A service answered late, and not as the reviewers of the lost call had found",
  "filing.filed": "A compliance pack was filed",
  "document.due": "A document is due for review",
  "motion.failed": "A run of a motion failed",
  "motion.unknown": "The outcome of a motion's step was lost",
  "motion.paused": "A motion was paused",
  "motion.stalled": "A motion could not start a run",
  "motion.message": "A message from a motion",
} as const;

export type EventType = keyof typeof HEADLINES;

/** One event for one recipient. As a string it is the id of the job and the message, so a retry repeats it. */
export interface Delivery {
  event: EventType | "ledger.checkpoint";
  /** The request, document, motion or run that it is about. A checkpoint has none. */
  about: string;
  /** When it happened, in milliseconds. */
  at: number;
  via: "mail" | "channel";
  /** A member's or a channel's id. */
  to: string;
}

export const deliveryId = ({ event, about, at, via, to }: Delivery): string => [event, about, at, via, to].join(" ");

export function parseDeliveryId(id: string): Delivery {
  const [event, about, at, via, to] = id.split(" ");
  return { event, about, at: Number(at), via, to } as Delivery;
}
