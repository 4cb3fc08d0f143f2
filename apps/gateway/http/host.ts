import type { FastifyRequest, onRequestHookHandler } from "fastify";
import { isLoopback, Refusal } from "#core";

const hostOf = (request: FastifyRequest): URL | null => URL.parse(`http://${request.headers.host}`);

/** Stops DNS rebinding. The port is not compared, since each replica has its own. */
export function checkHost(origin: string): onRequestHookHandler {
  const { host, hostname: ours } = new URL(origin);
  return (request, _reply, done) => {
    if (request.headers.host === host) return done();
    const asked = hostOf(request)?.hostname ?? "";
    if (asked === ours || (isLoopback(ours) && isLoopback(asked))) return done();
    done(new Refusal("policy_denied", `This server answers for ${ours} only. Check the address, or PUBLIC_URL.`));
  };
}

/** The origin as the user typed it. On loopback that may be `localhost`, and hosts compare it with our metadata. */
export function typedOrigin(request: FastifyRequest, origin: string): string {
  const { protocol, hostname } = new URL(origin);
  return isLoopback(hostname) ? new URL(`${protocol}//${request.headers.host}`).origin : origin;
}
