import { onTestFinished } from "vitest";
import { prepareSlowReaders, READERS } from "../slow-readers.ts";

export const hog = {
  name: `${READERS} slow readers of a 25 MiB document`,
  async prepare(product) {
    const { read, check } = await prepareSlowReaders(product);
    let answers;
    // Parsing a whole answer would stall this process, so it waits until the quiet tenant has been measured.
    onTestFinished(() => check(answers));
    return async () => {
      answers = await read();
    };
  },
};
