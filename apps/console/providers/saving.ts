import { api } from "../api/client.ts";
import type { Provider } from "../api/shapes.ts";

/** Whatever `changes` leaves out stays as it is. */
export function saveProvider({ name, kind, url }: Provider, changes: object): Promise<Provider> {
  return api.call("PUT /providers/:name", {
    params: { name },
    body: { ...(kind === "mcp" ? { kind, url } : { kind }), ...changes },
  });
}

/** A PATCH replaces whole maps, so it starts from the provider as it is now and not as the page last saw it. */
export async function adjustProvider(name: string, adjust: (now: Provider) => Partial<Provider>): Promise<Provider> {
  return api.call("PATCH /providers/:name", {
    params: { name },
    body: adjust(await api.call("GET /providers/:name", { params: { name } })),
  });
}
