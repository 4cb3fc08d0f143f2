import { z } from "zod";
import { digestOf, isRecord, type Json } from "#core";

/** A failed check of a bundle. `file` is null when it is about the whole bundle. */
export class Flaw extends Error {
  constructor(
    readonly file: string | null,
    readonly reason: string,
  ) {
    super(reason);
  }
}

/** Collects flaws, so that one does not hide the next. */
export class Flaws {
  readonly found: { file: string | null; reason: string }[] = [];

  add(file: string | null, reason: string): void {
    if (!this.found.some((flaw) => flaw.file === file && flaw.reason === reason)) this.found.push({ file, reason });
  }

  unless(holds: boolean, file: string, reason: string): void {
    if (!holds) this.add(file, reason);
  }

  /** Runs a check that cannot go on after a flaw. */
  async from<T>(check: () => Promise<T>): Promise<T | undefined> {
    try {
      return await check();
    } catch (error) {
      if (!(error instanceof Flaw)) throw error;
      this.add(error.file, error.reason);
      return undefined;
    }
  }
}

/** An object, untouched: a record's schema would drop a key named `__proto__`, which a hash covers like any other. */
export const AsWritten = z.custom<Json>(isRecord);

/** The digest is taken over the value as written, before the schema drops unknown fields. */
export function parseRecord<T>(
  file: string,
  what: string,
  shape: z.ZodType<T>,
  text: string,
): { value: T; digest: string } {
  try {
    const written = JSON.parse(text);
    return { value: shape.parse(written), digest: digestOf(written) };
  } catch {
    throw new Flaw(file, `It does not hold ${what}.`);
  }
}
