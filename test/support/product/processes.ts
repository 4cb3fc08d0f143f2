import { type ChildProcess, type SpawnOptions, spawn } from "node:child_process";

export interface Launched {
  child: ChildProcess;
  stdout(): string;
  stderr(): string;
  /** The exit code, or the signal that ended it. */
  ended: Promise<number | NodeJS.Signals>;
  /** The first whole line of standard output. Fails with standard error if the process ends without one. */
  firstLine(): Promise<string>;
  stop(signal?: NodeJS.Signals): Promise<number | NodeJS.Signals>;
}

/** Starts a program and keeps what it prints. */
export function launch(program: string, args: string[], options: SpawnOptions = {}): Launched {
  const child = spawn(program, args, { ...options, stdio: ["ignore", "pipe", "pipe"] });
  let stdout = "";
  let stderr = "";
  child.stdout.setEncoding("utf8").on("data", (text: string) => {
    stdout += text;
  });
  child.stderr.setEncoding("utf8").on("data", (text: string) => {
    stderr += text;
  });
  const ended = new Promise<number | NodeJS.Signals>((resolve, reject) => {
    child.once("error", reject).once("close", (code, signal) => resolve(signal ?? Number(code)));
  });
  return {
    child,
    stdout: () => stdout,
    stderr: () => stderr,
    ended,
    firstLine: () =>
      new Promise((resolve, reject) => {
        const look = (): void => {
          if (stdout.includes("\n")) resolve(stdout.slice(0, stdout.indexOf("\n")));
        };
        child.stdout.on("data", look);
        look();
        ended.then((status) => reject(new Error(`${program} ended with ${status}:\n${stderr}`)), reject);
      }),
    stop(signal = "SIGTERM") {
      child.kill(signal);
      return ended;
    },
  };
}

/** Runs a program to its end and gives its standard output. Fails with all that it printed unless it succeeds. */
export async function run(program: string, args: string[], options: SpawnOptions = {}): Promise<string> {
  const launched = launch(program, args, options);
  const status = await launched.ended;
  if (status !== 0) throw new Error(`${program} ended with ${status}:\n${launched.stdout()}${launched.stderr()}`);
  return launched.stdout();
}
