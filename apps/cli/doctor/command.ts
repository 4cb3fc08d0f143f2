import { type Command, InvalidArgumentError } from "commander";
import { add, answer, noBrowser } from "../member/define.ts";

function seconds(text: string): number {
  if (Number(text) >= 1 && Number(text) <= 300) return Number(text);
  throw new InvalidArgumentError("It takes a number from 1 to 300.");
}

export function addDoctorCommand(program: Command): void {
  answer(
    add(program, "doctor", "connect as a host would, and say what is wrong and how to fix it")
      .argument("<url>", "the MCP URL, exactly as you give it to a host")
      .option("--no-sign-in", "use no token, and leave the stream unchecked")
      .option("--timeout <seconds>", "how long to wait for each answer", seconds, 10)
      .addOption(noBrowser()),
    async (url, options) => (await import("./doctor.ts")).doctor(url, options),
  );
}
