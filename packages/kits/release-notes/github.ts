import { setTimeout as delay } from "node:timers/promises";
import { z } from "zod";
import { MAX_GITHUB_SECONDS, MAX_READ_RETRIES, MAX_RETRY_WAIT_SECONDS, oneLine, Refusal } from "#core";
import { type Attempt, type KitServiceClient, NotSent, OutcomeLost } from "#invoke";
import type { RateLimits } from "./rate-limits.ts";

export const PROVIDER = {
  provider: "github",
  setup:
    'An admin adds it under Providers, or with PUT /api/v1/providers/github {"kind": "openapi", "baseUrl": ' +
    '"https://api.github.com", "spec": {"openapi": "3.1.0", "paths": {}}, "credential": {"type": "header", "value": "Bearer TOKEN"}}.',
};

// GitHub refuses a request with no User-Agent.
export const HEADERS = {
  accept: "application/vnd.github+json",
  "user-agent": "Countersign",
  "x-github-api-version": "2022-11-28",
};

const MESSAGE_CHARS = 500;

const Problem = z.object({ message: z.string(), errors: z.unknown().optional() });

export interface Answer {
  status: number;
  body: unknown;
  /** What GitHub said was wrong. */
  message: string;
  next: URL | undefined;
  /** For a write that hit a rate limit: the seconds until the account may call again. */
  retryAfter?: number;
  /** For a write: the status arrived, but the body did not. */
  bodyLost?: boolean;
}

export function urlOf(base: string, path: string, query: Record<string, string> = {}): URL {
  const url = new URL(base);
  url.pathname = `${url.pathname.replace(/\/$/, "")}/${path.split("/").map(encodeURIComponent).join("/")}`;
  for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value);
  return url;
}

function jsonOf(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function messageOf(body: unknown): string {
  const { message = "", errors } = Problem.safeParse(body).data ?? {};
  return oneLine(`${message} ${errors ? JSON.stringify(errors) : ""}`.slice(0, MESSAGE_CHARS));
}

/** The requests of one call. They go one at a time, as GitHub asks, and share one deadline. */
export class GitHub {
  readonly #deadline = Date.now() + MAX_GITHUB_SECONDS * 1000;

  constructor(
    private readonly client: KitServiceClient,
    private readonly limits: RateLimits,
    private readonly attempt: Attempt,
  ) {}

  url(path: string, query?: Record<string, string>): URL {
    return urlOf(this.client.url, path, query);
  }

  /** Gives undefined for what does not exist. GitHub answers the same for what the credential may not see. */
  async get<T>(url: URL, shape: z.ZodType<T>): Promise<{ data: T; next: URL | undefined } | undefined> {
    const { status, body, message, next } = await this.send(url, { method: "GET" });
    if (status === 404 || status === 422) return undefined;
    if (status !== 200) {
      const code = status === 403 ? "policy_denied" : "upstream_failed";
      throw new Refusal(code, `GitHub answered ${status}: ${JSON.stringify(message)}`);
    }
    const { data } = shape.safeParse(body);
    if (data === undefined)
      throw new Refusal("upstream_failed", "The answer is not GitHub's. Check the provider's baseUrl.");
    return { data, next };
  }

  /** Only a read is sent again, and only after a short wait. */
  async send(url: URL, init: RequestInit): Promise<Answer> {
    const { client, limits, attempt } = this;
    for (let tries = attempt.read ? 1 + MAX_READ_RETRIES : 1; ; tries--) {
      const wait = limits.secondsLeft(client.account);
      if (tries === 0 || wait > (attempt.read ? MAX_RETRY_WAIT_SECONDS : 0)) {
        const retryAfter = Math.max(1, wait);
        const message = `GitHub is limiting requests. Try again in ${retryAfter} seconds.`;
        throw new NotSent(message, "rate_limited", { retryAfter });
      }
      if (wait > 0) await delay(wait * 1000);
      const { response, text } = await this.#fetch(url, init);
      const { status } = response;
      const body = client.scrub(jsonOf(text ?? ""));
      const message = response.ok ? "" : messageOf(body);
      const limited = limits.note(client.account, response, message);
      if (init.method !== "GET") {
        const retry = limited && { retryAfter: Math.max(1, limits.secondsLeft(client.account)) };
        return { status, body, message, next: undefined, bodyLost: text === undefined, ...retry };
      }
      if (limited) continue;
      const [, link] = /<([^<>]+)>;\s*rel="next"/.exec(response.headers.get("link") ?? "") ?? [];
      return { status, body, message, next: (link && URL.parse(link, url)) || undefined };
    }
  }

  async #fetch(url: URL, init: RequestInit): Promise<{ response: Response; text: string | undefined }> {
    const late = `GitHub did not finish within ${MAX_GITHUB_SECONDS} seconds.`;
    if (Date.now() >= this.#deadline) throw new NotSent(late);
    if (url.origin !== new URL(this.client.url).origin) throw new NotSent("GitHub's next page is at another origin.");
    const stop = new AbortController();
    const timer = setTimeout(() => stop.abort(), this.#deadline - Date.now());
    // A write runs to its end even if its caller leaves, so that its outcome is known.
    const caller = this.attempt.read ? this.attempt.channel?.signal : undefined;
    const signal = caller ? AbortSignal.any([stop.signal, caller]) : stop.signal;
    try {
      const response = await this.client.fetch(url, { headers: HEADERS, ...init, signal });
      const reading = response.text();
      return { response, text: await (init.method === "GET" ? reading : reading.catch(() => undefined)) };
    } catch (error) {
      if (error instanceof NotSent || (error instanceof Refusal && !stop.signal.aborted)) throw error;
      throw new OutcomeLost(stop.signal.aborted ? late : "GitHub's answer was cut off.");
    } finally {
      clearTimeout(timer);
    }
  }
}
