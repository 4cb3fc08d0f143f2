import type { ConnectorFrame, GatewayFrame } from "#api";

export type LinkRequest = Omit<Extract<GatewayFrame, { type: "request" }>, "type" | "id">;

/** What comes back for one exchange. `missed` says that the connector never took it, so it may go to another link. */
export type AnswerFrame = Exclude<ConnectorFrame, { type: "hello" | "bye" }> | { type: "missed"; id: number };

export const isLast = ({ type }: AnswerFrame): boolean => type !== "head" && type !== "data";

export const charsIn = (frame: AnswerFrame): number =>
  frame.type === "data" ? (frame.text?.length ?? 0) + (frame.base64?.length ?? 0) : 0;

/** A way to one instance: its link on this replica, or the relay to the replica that has it. */
export interface Carrier {
  /** Sends a request at most once. `hear` gets no frame before this returns. Gives the function that hangs up. */
  open(request: LinkRequest, hear: (frame: AnswerFrame) => void): () => void;
}

/** The connector that a token belongs to. */
export interface Holder {
  tenantId: string;
  tenantSlug: string;
  connectorId: string;
  name: string;
}
