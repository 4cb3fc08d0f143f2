import { MAX_PAGE_ITEMS, type Page } from "#core";
import { Failure } from "./failure.ts";
import { reach } from "./reach.ts";
import { warn } from "./terminal/print.ts";

type Query = Record<string, string | undefined>;

interface Sending {
  query?: Query;
  body?: { type: string; content: string | Uint8Array<ArrayBuffer> };
}

export interface Me {
  id: string;
  name: string;
  email: string;
  roles: string[];
  tenant: { id: string; slug: string; name: string; mcp: string; dualControl: boolean };
}

async function problemOf(response: Response): Promise<Failure> {
  const { code, detail, ...details } = (await response.json().catch(() => null)) ?? {};
  if (typeof code === "string" && typeof detail === "string") return new Failure(code, detail, details);
  return new Failure("unexpected_answer", `${response.url} answered ${response.status}, and not as Countersign does.`);
}

/** A change that went through may still have left something for the admin to mend. */
export const warningIn = ({ headers }: Response): string | null => headers.get("countersign-warning");

/** The public API, with one person's token. A problem is thrown as a Failure. */
export class Api {
  constructor(
    readonly origin: string,
    private token: string,
    private readonly renew?: () => Promise<string>,
  ) {}

  async send(method: string, path: string, { query = {}, body }: Sending = {}): Promise<Response> {
    const url = new URL(`/api/v1${path}`, this.origin);
    for (const [name, value] of Object.entries(query)) if (value !== undefined) url.searchParams.set(name, value);
    const attempt = (): Promise<Response> =>
      reach(url.href, {
        method,
        headers: { authorization: `Bearer ${this.token}`, ...(body && { "content-type": body.type }) },
        body: body?.content,
      });
    let response = await attempt();
    // The token is checked before anything runs, so sending again cannot repeat an effect.
    if (response.status === 401 && this.renew) {
      await response.body?.cancel();
      this.token = await this.renew();
      response = await attempt();
    }
    if (!response.ok) throw await problemOf(response);
    warn(warningIn(response));
    return response;
  }

  async get<T>(path: string, query?: Query): Promise<T> {
    return (await this.send("GET", path, { query })).json();
  }

  async submit<T>(method: "POST" | "PUT" | "PATCH", path: string, value: object = {}): Promise<T> {
    const body = { type: "application/json", content: JSON.stringify(value) };
    return (await this.send(method, path, { body })).json();
  }

  /** Every page of a list. */
  async list<T>(path: string, query?: Query): Promise<T[]> {
    const items: T[] = [];
    let cursor: string | undefined;
    do {
      const page = await this.get<Page<T>>(path, { ...query, limit: String(MAX_PAGE_ITEMS), cursor });
      items.push(...page.items);
      cursor = page.nextCursor ?? undefined;
    } while (cursor);
    return items;
  }
}
