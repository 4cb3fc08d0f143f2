import type { Readable } from "node:stream";
import { StringDecoder } from "node:string_decoder";
import { LARGE_BYTES } from "#core";

export interface RawResponse {
  statusCode: number;
  /** By lower-case name. */
  headers: Record<string, string | string[] | undefined>;
  body: Readable;
}

/** An HTTP response whose body has not been read yet. */
export class TextResponse {
  readonly status: number;

  constructor(
    private readonly response: RawResponse,
    private readonly maxBytes: number,
    private readonly failure: (cause: "too large" | "cut off") => unknown,
  ) {
    this.status = response.statusCode;
    // Errors are ignored here: `read` detects a body that closes before its end.
    response.body.on("error", () => {});
  }

  /** Challenges may come on several lines, which are one list. Of any other header, the first line counts. */
  header(name: string): string | undefined {
    return name === "www-authenticate" ? this.headers(name).join(", ") : this.headers(name)[0];
  }

  headers(name: string): string[] {
    return [this.response.headers[name] ?? []].flat();
  }

  /** Gives the text piece by piece, as UTF-8. When it has grown large, it waits for `makeRoom` before it reads on. */
  read(take: (text: string) => void, makeRoom?: () => Promise<void>): Promise<void> {
    const { body } = this.response;
    const decoder = new StringDecoder();
    let bytes = 0;
    return new Promise((resolve, reject) => {
      const closed = (): void =>
        body.readableEnded && bytes <= this.maxBytes
          ? resolve()
          : reject(this.failure(bytes > this.maxBytes ? "too large" : "cut off"));
      const fail = (error: unknown): void => {
        reject(error);
        this.cancel();
      };
      if (body.destroyed) return closed();
      body.on("close", closed).on("data", (chunk: Buffer) => {
        const isFirst = bytes === 0;
        const wasSmall = bytes < LARGE_BYTES;
        bytes += chunk.length;
        if (bytes > this.maxBytes) return this.cancel();
        if (makeRoom && wasSmall && bytes >= LARGE_BYTES) {
          body.pause();
          makeRoom().then(() => body.resume(), fail);
        }
        const text = decoder.write(chunk);
        try {
          take(isFirst ? text.replace(/^\uFEFF/, "") : text);
        } catch (error) {
          fail(error);
        }
      });
    });
  }

  async text(makeRoom?: () => Promise<void>): Promise<string> {
    let whole = "";
    await this.read((text) => {
      whole += text;
    }, makeRoom);
    return whole;
  }

  cancel(): void {
    this.response.body.destroy();
  }
}
