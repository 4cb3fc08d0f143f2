import type { WebSocket } from "ws";

/** How far ahead of its share a tenant may get. */
const BURST_MS = 200;

/** Keeps what one tenant's links send from taking more than half of a replica's time. A link that is ahead is not read. */
export class Pace {
  #earnedAt = 0;
  readonly #brakes = new WeakMap<WebSocket, number>();

  /** Call it before the socket gets its other listeners, and the function that it gives after. */
  measure(socket: WebSocket): () => void {
    let began = 0;
    socket.on("message", () => {
      began = performance.now();
    });
    const count = (): void => {
      const now = performance.now();
      this.#earnedAt = Math.max(this.#earnedAt, began) + 2 * (now - began);
      if (this.#earnedAt - now > BURST_MS) setTimeout(this.brake(socket), this.#earnedAt - now).unref();
    };
    return () => void socket.on("message", count);
  }

  /** Stops reading from a socket, until each function that this gave has been called once. */
  brake(socket: WebSocket): () => void {
    const add = (change: number): void => {
      const brakes = (this.#brakes.get(socket) ?? 0) + change;
      this.#brakes.set(socket, brakes);
      if (brakes > 0) socket.pause();
      else socket.resume();
    };
    add(1);
    return () => add(-1);
  }
}
