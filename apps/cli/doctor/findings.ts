import { EXIT } from "../member/failure.ts";
import { inertLine } from "../member/terminal/inert.ts";
import type { Answer } from "../member/terminal/print.ts";

const TITLES = {
  reach: "Reaching the server",
  challenge: "The 401 challenge",
  resource_metadata: "Resource metadata",
  issuer_metadata: "Authorization server metadata",
  unknown_well_known: "Unknown well-known addresses",
  cors: "CORS",
  registration: "Registration",
  authorization_header: "The Authorization header",
  sign_in: "Sign-in",
  stream: "A stream",
} as const;

type Check = keyof typeof TITLES;

interface Finding {
  check: Check;
  status: "passed" | "failed" | "not_checked";
  detail: string;
  fix?: string[];
}

/** What is wrong, and the lines that say how to fix it. */
export class Fault extends Error {
  constructor(
    detail: string,
    readonly fix: string[],
  ) {
    super(detail);
  }
}

const LABELS = { passed: "ok", failed: "FAULT", not_checked: "not checked" } as const;
const MARGIN = 13;

function linesOf({ check, status, detail, fix = [] }: Finding): string[] {
  const advice = fix.map((line, index) => `${" ".repeat(MARGIN)}${index === 0 ? "Fix: " : "     "}${line}`);
  // Details quote the server, whose line breaks could forge a line of our output.
  return [`${LABELS[status].padEnd(MARGIN)}${TITLES[check]}: ${detail}`, ...advice].map(inertLine);
}

export class Findings {
  readonly #found: Finding[] = [];

  /** `examine` says what it saw, or throws a Fault. Gives whether it passed. */
  async check(check: Check, examine: () => Promise<string>): Promise<boolean> {
    try {
      this.#found.push({ check, status: "passed", detail: await examine() });
      return true;
    } catch (error) {
      if (!(error instanceof Fault)) throw error;
      this.#found.push({ check, status: "failed", detail: error.message, fix: error.fix });
      return false;
    }
  }

  skip(check: Check, detail: string): void {
    this.#found.push({ check, status: "not_checked", detail });
  }

  skipTheRest(detail: string): void {
    for (const check of Object.keys(TITLES) as Check[]) {
      if (!this.#found.some((finding) => finding.check === check)) this.skip(check, detail);
    }
  }

  answer(url: string): Answer {
    const count = (status: Finding["status"]): number => this.#found.filter((found) => found.status === status).length;
    const ok = count("failed") === 0;
    const total = `${count("passed")} passed, ${count("failed")} failed, ${count("not_checked")} not checked.`;
    return {
      json: { url, ok, checks: this.#found },
      text: [url, "", ...this.#found.flatMap(linesOf), "", total].join("\n"),
      exitCode: ok ? 0 : EXIT.failed,
    };
  }
}
