import type { STEP_STATES } from "#api";
import { MAX_RUN_BYTES, MAX_RUN_STEPS, MAX_STEP_BYTES, toStorable } from "#core";
import { sql, type Tx } from "#db";
import { StepFailure } from "../interpret.ts";
import { keepRun, type LeasedRun } from "./lease.ts";

export interface Entry {
  state: (typeof STEP_STATES)[number];
  command?: string;
  input?: unknown;
  output?: unknown;
  approvalId?: string | undefined;
  tokens?: { input: number; output: number } | undefined;
  note?: string;
  /** A failure after which the step must not be tried again. */
  isFinal?: boolean;
  /** The output is only a part of a list, and the note says why. */
  isPartial?: boolean;
}

interface Known {
  state: Entry["state"];
  output: string | null;
  isFinal: boolean;
  note?: string | undefined;
}

/** What a run has done so far. A replay takes each finished step's output from here, and so does nothing twice. */
export class Journal {
  #bytes: number;

  private constructor(
    private readonly run: LeasedRun,
    private readonly known: Map<string, Known>,
  ) {
    this.#bytes = [...known.values()].reduce((sum, { output }) => sum + (output?.length ?? 0), 0);
  }

  static async open(tx: Tx, run: LeasedRun): Promise<Journal> {
    const rows = await tx.all<Known & { path: string }>(
      sql`select path, state, output, is_final, note from tenant.motion_steps where run_id = ${run.id}`,
    );
    return new Journal(run, new Map(rows.map((row) => [row.path, row])));
  }

  stateOf(path: string): Entry["state"] | undefined {
    return this.known.get(path)?.state;
  }

  /** A finished step's stored output. A step that failed for good throws again here, without being run. */
  finished(path: string): { output: unknown } | undefined {
    const { state, output, isFinal, note = "" } = this.known.get(path) ?? {};
    if (isFinal) throw new StepFailure(path, note);
    return state === "done" || state === "skipped" ? { output: JSON.parse(output ?? "null") } : undefined;
  }

  /** Checks the run's limits before a step begins, so that none ends a run between an effect and its record. */
  requireRoom(path: string): void {
    if (this.known.size >= MAX_RUN_STEPS || this.#bytes > MAX_RUN_BYTES) {
      throw new StepFailure(
        path,
        `A run may take ${MAX_RUN_STEPS} steps, with ${MAX_RUN_BYTES / 2 ** 20} MiB of outputs.`,
      );
    }
  }

  async write(
    tx: Tx,
    path: string,
    { state, command, input, output, approvalId, tokens, note, isFinal = false, isPartial = false }: Entry,
  ): Promise<void> {
    const [given, result] = [input, output].map((value) => (value === undefined ? null : JSON.stringify(value)));
    if ((given?.length ?? 0) + (result?.length ?? 0) > MAX_STEP_BYTES) {
      throw new StepFailure(
        path,
        `A step's input and output may be ${MAX_STEP_BYTES / 2 ** 20} MiB. Ask for fewer fields or records.`,
      );
    }
    await keepRun(tx, this.run);
    await tx.run(sql`
      insert into tenant.motion_steps as step (run_id, path, position, command, state, input, output, approval_id, tokens, note, is_final, is_partial, at)
      values (${this.run.id}, ${path}, ${this.known.size}, ${command}, ${state}, ${given}, ${result}, ${approvalId}, ${tokens}, ${toStorable(note)}, ${isFinal}, ${isPartial}, now())
      on conflict (tenant_id, run_id, path) do update set state = excluded.state, output = excluded.output, note = excluded.note,
        is_final = excluded.is_final, is_partial = excluded.is_partial,
        tokens = excluded.tokens, approval_id = coalesce(excluded.approval_id, step.approval_id), at = excluded.at`);
    this.known.set(path, { state, output: null, isFinal, note });
    this.#bytes += result?.length ?? 0;
  }
}
