import { expect, it } from "vitest";
import { z } from "zod";
import { parseArguments } from "./prompts.ts";

it("takes an empty optional argument for one left out, and an empty required one for a fault", () => {
  const schema = z.string().min(3);
  const prompt = {
    arguments: [
      { name: "needed", required: true, schema },
      { name: "extra", required: false, schema },
    ],
  };
  expect(parseArguments(prompt, { needed: "abc", extra: "" })).toEqual({ needed: "abc" });
  expect(() => parseArguments(prompt, { needed: "" })).toThrow("needed: is required");
});
