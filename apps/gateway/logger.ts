import { destination, type Logger, pino } from "pino";

/** `target` is a file descriptor or a path. */
export function createLogger(level: string, target: number | string): Logger {
  const serializers = {
    // A driver's error carries rows and commands in its other fields.
    err: ({ name, message, code, stack }: NodeJS.ErrnoException) => ({ type: name, message, code, stack }),
  };
  return pino({ level, serializers }, destination({ dest: target, sync: true }));
}
