import { WebSocket } from "ws";
import type { z } from "zod";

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
      if (this.socket.readyState === WebSocket.OPEN) this.socket.send(JSON.stringify(this.waiting));
      this.waiting = [];
    });
  }
}
