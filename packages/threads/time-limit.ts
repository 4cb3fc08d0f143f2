import { createContext, Script } from "node:vm";
import { MAX_CHECK_MS } from "#core";

const sandbox = createContext({ work: undefined });
const script = new Script("work()");

export class TimeUp extends Error {
  constructor(milliseconds: number) {
    super(`it took more than ${milliseconds} ms`);
  }
}

/** Runs synchronous work on a tenant's schema or expression under a time limit. Only `vm` can interrupt such work. */
export function withinTimeLimit<T>(work: () => T, milliseconds = MAX_CHECK_MS): T {
  sandbox.work = work;
  try {
    return script.runInContext(sandbox, { timeout: milliseconds }) as T;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
    throw new TimeUp(milliseconds);
  } finally {
    sandbox.work = undefined;
  }
}
