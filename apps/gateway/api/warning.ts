import type { FastifyReply } from "fastify";

/** Gives a command's output, and repeats its warning in a header, which an answer with no body can carry too. */
export function passWarning<T extends Record<string, unknown>>(reply: FastifyReply, { output }: { output: T }): T {
  // RFC 9110 §5.5: a field's value is ASCII.
  if (typeof output.warning === "string") reply.header("countersign-warning", output.warning.replace(/[^ -~]/g, "?"));
  return output;
}
