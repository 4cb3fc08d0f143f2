import { type DestinationStream, destination, type Logger, type LoggerOptions, pino } from "pino";
import { OUTAGE_LOG_SECONDS } from "#core";
import { isUnavailable } from "#db";

/** While Postgres is down, everything fails alike, so each kind of failure is logged only now and then. */
function quietInOutages(): NonNullable<LoggerOptions["hooks"]> {
  const kinds = new Map<unknown, { quietUntil: number; suppressed: number }>();
  return {
    logMethod(args, write) {
      const fields = args[0] as { err?: unknown; source?: string } | undefined;
      if (!fields?.err || !isUnavailable(fields.err)) return write.apply(this, args);
      // A library's lines are grouped by `source`, because its messages vary. Ours are grouped by message.
      const kind = fields.source ?? args[1];
      const last = kinds.get(kind);
      if (last && Date.now() < last.quietUntil) return void last.suppressed++;
      kinds.set(kind, { quietUntil: Date.now() + OUTAGE_LOG_SECONDS * 1000, suppressed: 0 });
      write.call(this, { ...fields, suppressed: last?.suppressed }, args[1]);
    },
  };
}

/** Writes the lines of one turn of the event loop together, since a write costs more than a line does. */
function inTurns(file: DestinationStream): DestinationStream {
  let lines = "";
  const flush = (): void => {
    if (lines) file.write(lines);
    lines = "";
  };
  process.on("exit", flush);
  return {
    write(line) {
      if (!lines) setImmediate(flush);
      lines += line;
    },
  };
}

/** `target` is a file descriptor or a path. */
export function createLogger(level: string, target: number | string): Logger {
  const serializers = {
    // Only these fields are logged, because a driver's error carries rows and commands in its others.
    err: ({ name, message, code, stack }: NodeJS.ErrnoException) => ({ type: name, message, code, stack }),
  };
  return pino({ level, serializers, hooks: quietInOutages() }, inTurns(destination({ dest: target, sync: true })));
}
