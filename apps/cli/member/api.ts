import { ApiClient, type Transport } from "#api";
import { Failure } from "./failure.ts";
import { reach } from "./reach.ts";
import { warn } from "./terminal/print.ts";

async function problemOf(response: Response): Promise<Failure> {
  const { code, detail, ...details } = (await response.json().catch(() => null)) ?? {};
  if (typeof code === "string" && typeof detail === "string") return new Failure(code, detail, details);
  return new Failure("unexpected_answer", `${response.url} answered ${response.status}, and not as Countersign does.`);
}

/** The warning on a change that succeeded, but left something for the admin to fix. */
export const warningIn = ({ headers }: Response): string | null => headers.get("countersign-warning");

function transportTo(origin: string, firstToken: string, renew?: () => Promise<string>): Transport {
  let token = firstToken;
  return async (path, init) => {
    const attempt = (): Promise<Response> =>
      reach(new URL(path, origin).href, { ...init, headers: { ...init.headers, authorization: `Bearer ${token}` } });
    let response = await attempt();
    // The token is checked before anything runs, so sending again cannot repeat an effect.
    if (response.status === 401 && renew) {
      await response.body?.cancel();
      token = await renew();
      response = await attempt();
    }
    if (!response.ok) throw await problemOf(response);
    warn(warningIn(response));
    return response;
  };
}

/** The public API, with one person's token. A problem is thrown as a Failure. */
export class Api extends ApiClient {
  constructor(
    readonly origin: string,
    token: string,
    renew?: () => Promise<string>,
  ) {
    super(transportTo(origin, token, renew));
  }
}
