import type { z } from "zod";
import type { Api } from "../api.ts";
import type { People } from "./people.ts";

export type Path = PropertyKey[];

export interface Exporting {
  api: Api;
  people: People;
  /** Whether texts are written into the set-up file, and not into files beside it. */
  inline: boolean;
  /** Adds a file beside the set-up, and gives its name. */
  beside(suffix: string, content: string | Uint8Array): string;
}

export interface Planning {
  api: Api;
  people: People;
  prune: boolean;
  rotateSecrets: boolean;
  /** The whole file, for a section that refers to another. */
  file: Record<string, unknown>;
  /** What the sections before this one will change. */
  earlier: Step[];
  /** The folder that the file's own paths start from. */
  folder: string;
  /** Records a fault at a path of the file. With any fault, nothing is applied. */
  fault(path: Path, message: string): void;
  /** Records that a secret's variable is not set. That is a fault unless the run only checks, and so sends nothing. */
  lacksSecret(path: Path, message: string): void;
}

export interface Step {
  action: "add" | "change" | "remove";
  path: Path;
  detail?: string;
  /** What it replaces and what it leaves, as the file would write them, with no secret. A text is compared by line. */
  before?: unknown;
  after?: unknown;
  /** Runs after all others, since they may still depend on what it removes or forbids. */
  late?: boolean;
  /** Runs after even the late ones, such as removing a document that a workflow on its way out still links. */
  last?: boolean;
  /** Earlier steps without which it cannot be taken. */
  needs?: Step[];
  /** May give a note for the person, or a `NewSecret`. */
  apply(): Promise<unknown>;
}

/** One top-level key of the file. */
export interface Section<T = unknown> {
  key: string;
  schema: z.ZodType<T>;
  read(context: Exporting): Promise<unknown>;
  /** Reads only. With no difference it gives no step, which is what makes applying idempotent. */
  plan(wanted: T, context: Planning): Promise<Step[]>;
}
