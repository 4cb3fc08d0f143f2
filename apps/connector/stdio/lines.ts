import type { Readable } from "node:stream";

const EDGE_CHARS = 200;

/** Reads a stream by lines. Of one that is longer than `most`, only both ends are kept, and given to `tooLong`. */
export function readLines(
  stream: Readable,
  most: number,
  take: (line: string) => void,
  tooLong: (start: string, end: string) => void,
): void {
  let line = "";
  let start: string | undefined;
  const add = (text: string): void => {
    line += text;
    if (line.length <= most) return;
    start ??= line.slice(0, EDGE_CHARS);
    line = line.slice(-EDGE_CHARS);
  };
  const finish = (): void => {
    const [whole, first] = [line, start];
    [line, start] = ["", undefined];
    if (first !== undefined) tooLong(first, whole.slice(-EDGE_CHARS));
    else if (whole.trim()) take(whole);
  };
  stream.setEncoding("utf8").on("end", finish);
  stream.on("data", (text: string) => {
    let from = 0;
    for (let to = text.indexOf("\n"); to >= 0; from = to + 1, to = text.indexOf("\n", from)) {
      add(text.slice(from, to));
      finish();
    }
    add(text.slice(from));
  });
}
