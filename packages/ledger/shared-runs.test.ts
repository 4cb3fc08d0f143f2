import { expect, it } from "vitest";
import { SharedRuns } from "./shared-runs.ts";

const STAYS = new AbortController().signal;

function open() {
  const begun = [];
  const runs = new SharedRuns(
    (key, inputs, signal) =>
      new Promise((end, fail) => {
        signal.addEventListener("abort", () => fail(signal.reason));
        begun.push({ key, inputs, signal, end });
      }),
  );
  return { runs, begun, count: (expected: number) => expect.poll(() => begun.length).toBe(expected) };
}

it("gives all who arrive during a run the next one, and keeps keys apart", async () => {
  const { runs, begun, count } = open();
  const first = runs.run("a", 1, STAYS);
  await count(1);
  const later = [2, 3].map((input) => runs.run("a", input, STAYS));
  void runs.run("b", 4, STAYS);
  await count(2);
  begun[0].end("old");
  await count(3);
  begun[2].end("new");
  expect(await Promise.all([first, ...later])).toEqual(["old", "new", "new"]);
  expect(begun.map(({ inputs }) => inputs)).toEqual([[1], [4], [2, 3]]);
});

it("stops a run when its last caller has gone, and begins none for callers who left", async () => {
  const { runs, begun, count } = open();
  const callers = [1, 2, 3].map(() => new AbortController());
  const ask = (index: number) => runs.run("a", index, callers[index].signal).catch(() => "left");
  const answers = [ask(0), ask(1)];
  await count(1);
  answers.push(ask(2));
  callers[2].abort();
  void runs.run("a", "stays", STAYS);
  callers[0].abort();
  expect(begun[0].signal.aborted).toBe(false);
  callers[1].abort();
  await count(2);
  expect([await Promise.all(answers), begun[1].inputs]).toEqual([["left", "left", "left"], ["stays"]]);
});
