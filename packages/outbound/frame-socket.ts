import { WebSocket } from "ws";
import type { z } from "zod";
import { MAX_LINK_MESSAGE_BYTES, MAX_LINK_MESSAGE_FRAMES } from "#core";

/** A character takes at most three bytes. */
const MESSAGE_CHARS = MAX_LINK_MESSAGE_BYTES / 4;
/** JSON takes at most six characters for one. It is a multiple of four, where base64 can be cut. */
const PIECE_CHARS = MESSAGE_CHARS / 8;

/** A long `data` frame as several short ones, and any other frame as it is. */
function* piecesOf(frame: unknown): Generator<unknown> {
  const { type, text, base64 } = frame as { type?: string; text?: string; base64?: string };
  const whole = text ?? base64 ?? "";
  if (type !== "data" || whole.length <= PIECE_CHARS) return yield frame;
  for (let start = 0, end = 0; start < whole.length; start = end) {
    end = start + PIECE_CHARS;
    // The halves of a surrogate pair stay together.
    if ((whole.codePointAt(end - 1) ?? 0) > 0xffff) end -= 1;
    yield { ...(frame as object), [text === undefined ? "base64" : "text"]: whole.slice(start, end) };
  }
}

/** Packs frames into as few messages as a gateway's limits allow. */
export function* messagesOf(frames: unknown[]): Generator<string> {
  let [texts, chars]: [string[], number] = [[], 0];
  for (const frame of frames) {
    for (const piece of piecesOf(frame)) {
      const text = JSON.stringify(piece);
      if (texts.length === MAX_LINK_MESSAGE_FRAMES || (texts.length > 0 && chars + text.length > MESSAGE_CHARS)) {
        yield `[${texts}]`;
        [texts, chars] = [[], 0];
      }
      texts.push(text);
      chars += text.length;
    }
  }
  if (texts.length > 0) yield `[${texts}]`;
}

/**
 * Sends and receives the frames of a connector's link. Those of one turn of the event loop go in one message, since a
 * system call for each would cost more than the calls that they carry.
 */
export class FrameSocket<Incoming, Outgoing> {
  private waiting: Outgoing[] = [];

  constructor(
    private readonly socket: WebSocket,
    incoming: z.ZodType<Incoming>,
    onFrame: (frame: Incoming) => void,
  ) {
    socket.on("message", (message) => {
      let frames: unknown[];
      try {
        frames = [...JSON.parse(message.toString())];
      } catch {
        return socket.close(1007, "A message is a JSON array of frames.");
      }
      if (frames.length > MAX_LINK_MESSAGE_FRAMES) return socket.close(1009, "A message has too many frames.");
      for (const frame of frames) {
        // A kind that a later release added is skipped.
        const known = incoming.safeParse(frame);
        if (known.success) onFrame(known.data);
      }
    });
  }

  send(frame: Outgoing): void {
    if (this.waiting.push(frame) > 1) return;
    setImmediate(() => {
      if (this.socket.readyState === WebSocket.OPEN)
        for (const message of messagesOf(this.waiting)) this.socket.send(message);
      this.waiting = [];
    });
  }
}
