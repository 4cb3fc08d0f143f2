import type { FastifyReply, FastifyRequest, RouteShorthandOptions } from "fastify";
import { type AuthorizationServer, type PageAnswer, PageAnswers } from "#identity";
import type { Services } from "../services.ts";
import { sendPage } from "./layout.ts";

export const ENDED_PATH = "/sign-in/ended";

/** Says, from the status of its answer, whether a request did something that must not be done again. */
type Acted = (status: number, request: FastifyRequest) => boolean;

export const redirected: Acted = (status) => status === 303;
export const succeeded: Acted = (status) => status === 200;

const identify = (browser: string, method: string, url: string, form?: unknown): string =>
  JSON.stringify([browser, method, url, form]);

/**
 * Makes a double click one act, with no script. At the second click a browser drops the first request, wherever it was
 * among its redirects, and with it any cookie that was on its way. So each step gives its first answer again, to the same
 * request from the same browser, and the second click follows the first one's path to its end.
 */
export class Repeats {
  readonly #answers: PageAnswers;
  readonly #claims = new WeakMap<FastifyRequest, string>();

  constructor(
    { db, keyring }: Services,
    private readonly authorization: AuthorizationServer,
  ) {
    this.#answers = new PageAnswers(db.directory, keyring);
  }

  /** The options of a route that acts once. */
  once(acted: Acted): RouteShorthandOptions {
    return {
      preHandler: async (request, reply) => {
        const identity = identify(request.browser, request.method, request.url, request.body);
        const earlier = await this.#answers.claim(identity);
        if (earlier) return this.#repeat(reply, earlier);
        this.#claims.set(request, identity);
      },
      onSend: async (request, reply, payload) => {
        const identity = this.#claims.get(request);
        if (!identity) return;
        const settled = acted(reply.statusCode, request)
          ? this.#answers.keep(identity, answerOf(reply, payload))
          : this.#answers.release(identity);
        // The answer is right whether or not it can be kept, and a claim expires by itself.
        await settled.catch((err: unknown) => request.log.warn({ err }, "a page's answer was not kept"));
      },
    };
  }

  /** Whether this browser has just been through that address, and would get the same answer there. */
  async hasVisited({ browser }: FastifyRequest, path: string): Promise<boolean> {
    return (await this.#answers.find(identify(browser, "GET", path))) !== undefined;
  }

  async #repeat(reply: FastifyReply, { status, location, cookies, markup }: PageAnswer): Promise<FastifyReply> {
    reply.header("set-cookie", cookies);
    if (!location) return sendPage(reply.code(status), markup ?? "");
    // RFC 6749 §4.1.2: a second exchange of a code ends its grant, so a client that has used it must not get it again.
    const code = URL.parse(location)?.searchParams.get("code");
    const spent = code && !(await this.authorization.isCodeUnspent(code));
    return reply.redirect(spent ? ENDED_PATH : location, status);
  }
}

function answerOf(reply: FastifyReply, payload: unknown): PageAnswer {
  return {
    status: reply.statusCode,
    location: reply.getHeader("location")?.toString(),
    cookies: [reply.getHeader("set-cookie") ?? []].flat().map(String),
    markup: typeof payload === "string" ? payload : undefined,
  };
}
