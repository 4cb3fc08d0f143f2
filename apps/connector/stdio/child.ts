import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { mkdirSync } from "node:fs";
import { resolve } from "node:path";
import { getDefaultEnvironment } from "@modelcontextprotocol/client/stdio";
import { MAX_SERVER_MESSAGE_CHARS } from "#core";
import type { StdioEntry } from "../file/read.ts";
import { MEMBER } from "../file/variables.ts";
import type { Log } from "../log.ts";
import { type Message, readMessages, writeMessage } from "../message.ts";
import { readLines } from "./lines.ts";

const MAX_LOG_LINE_CHARS = 100_000;
const TERMINATE_AFTER_MS = 500;
const KILL_AFTER_MS = 3_000;
const LAST_OUTPUT_MS = 250;

export interface ChildEvents {
  message(message: Message): void;
  /** The answer to this request was too long to read. */
  unreadable(id: number): void;
}

/** The folder that a path needs: up to a segment that is the member's id, or else the one that holds its last. */
function folderIn(text: string): string | undefined {
  const path = /^(?:[\w-]+=)?((?:\/|\.\.?[\\/]|[A-Za-z]:[\\/]).*)$/s.exec(text)?.[1];
  if (!path?.includes(MEMBER)) return undefined;
  return path.endsWith(`/${MEMBER}`) || path.endsWith(`\\${MEMBER}`) ? path : path.replace(/[^\\/]*$/, "");
}

function start({ command, args, env, cwd }: StdioEntry, member: string): ChildProcessWithoutNullStreams {
  const own = (text: string): string => text.replaceAll(MEMBER, member);
  const folders = [...args, ...Object.values(env)].flatMap((text) => folderIn(text) ?? []);
  for (const folder of cwd?.includes(MEMBER) ? [".", ...folders] : folders)
    mkdirSync(resolve(own(cwd ?? ""), own(folder)), { recursive: true, mode: 0o700 });
  const variables = Object.entries(env).map(([name, value]) => [name, own(value)]);
  return spawn(own(command), args.map(own), {
    cwd: cwd && own(cwd),
    env: { ...getDefaultEnvironment(), ...Object.fromEntries(variables) },
    // A group of its own, so that what `npx` or a shell starts can be ended with it.
    detached: true,
  });
}

/** A server's process, and the lines of JSON that go in and out of it. */
export class Child {
  /** Resolves, with how it ended, once the process is gone and its output has been read. */
  readonly ended: Promise<string>;
  readonly #process: ChildProcessWithoutNullStreams;
  #hasExited = false;

  constructor(entry: StdioEntry, member: string, log: Log, events: ChildEvents) {
    const child = start(entry, member);
    this.#process = child;
    this.ended = new Promise((resolve) => {
      child.on("error", ({ code }: NodeJS.ErrnoException) => resolve(`could not be started (${code})`));
      child.on("exit", (code, signal) => {
        this.signal("SIGKILL");
        this.#hasExited = true;
        const done = (): void => resolve(`ended (${signal ?? `exit code ${code}`})`);
        child.on("close", done);
        // A process that left the group may hold the pipes open.
        setTimeout(done, LAST_OUTPUT_MS);
      });
    });
    child.stdin.on("error", () => this.stop());
    child.stdout.on("end", () => this.stop());
    readLines(child.stderr, MAX_LOG_LINE_CHARS, log, () => log("A very long line is left out."));
    const take = (line: string): void => {
      let messages = readMessages(line);
      // Noise with no line end runs into the next message.
      const at = messages.length > 0 ? 0 : line.search(/\{\s*"(jsonrpc|id|result|method|error)"/);
      if (at > 0) messages = readMessages(line.slice(at));
      if (messages.length === 0) log(`Not MCP, on standard output: ${line}`);
      for (const message of messages) events.message(message);
    };
    readLines(child.stdout, MAX_SERVER_MESSAGE_CHARS, take, (first, last) => {
      log(`A message of more than ${MAX_SERVER_MESSAGE_CHARS} characters is left out.`);
      const id = /^\{[^{]*"id":\s*(\d+)/.exec(first) ?? /"id":\s*(\d+)[^}]*\}\s*$/.exec(last);
      if (id) events.unreadable(Number(id[1]));
    });
  }

  send(message: Message): void {
    const { stdin } = this.#process;
    if (!stdin.writable) return;
    const line = `${writeMessage(message)}\n`;
    // The messages of one turn of the event loop take one system call.
    if (!stdin.writableCorked) {
      stdin.cork();
      setImmediate(() => stdin.uncork());
    }
    stdin.write(line);
  }

  get takesInput(): boolean {
    return !this.#hasExited && this.#process.stdin.writable;
  }

  /** MCP, stdio, Shutdown: close its input, then SIGTERM, then SIGKILL. */
  stop(): void {
    this.#process.stdin.end();
    setTimeout(() => this.signal("SIGTERM"), TERMINATE_AFTER_MS).unref();
    setTimeout(() => this.signal("SIGKILL"), KILL_AFTER_MS).unref();
  }

  signal(signal: NodeJS.Signals): void {
    const { pid } = this.#process;
    if (this.#hasExited || !pid) return;
    try {
      process.kill(-pid, signal);
    } catch {
      // The group is empty, or the system has no groups.
      this.#process.kill(signal);
    }
  }
}
