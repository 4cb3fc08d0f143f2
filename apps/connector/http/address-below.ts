import { unescape as percentDecode } from "node:querystring";
import { Refused } from "../exchange.ts";

/** Whether any server might read a `..` in it: after decoding once or more, with `\` for `/`, or before a `;`. */
function mayClimb(path: string): boolean {
  let decoded = path;
  for (let round = 0; round < 4; round++) decoded = percentDecode(decoded);
  return /(^|[/\\])\.\.[\s\0]*($|[/\\;?#])/.test(decoded.normalize("NFKC"));
}

const nameIn = (pair: string): string =>
  percentDecode(pair.split("=")[0] ?? "")
    .replace(/\[.*/s, "")
    .toLowerCase();

/** The address of an operation's path and query. It is below `base`, and keeps the query that `base` has. */
export function addressBelow(base: URL, target: string): URL {
  const [, path = "", query = ""] = /^([^?]*)\??(.*)$/s.exec(target) ?? [];
  if (/^[^/?]|[\p{Cc}#]/u.test(target) || path.includes("\\") || mayClimb(path))
    throw new Refused("The path leads out of the address in the connector's file.");
  const fixed = [...base.searchParams.keys()].map(nameIn);
  if (query.split(/[&;]/).some((pair) => fixed.includes(nameIn(pair))))
    throw new Refused("The query names a parameter that the connector's file sets.");
  const url = new URL(base);
  if (path) url.pathname = base.pathname.replace(/\/$/, "") + path;
  url.search = [base.search.slice(1), query].filter(Boolean).join("&");
  return url;
}

/** The reverse: the path and query of an address, if it is below `base`. */
export function targetOf(base: URL, address: URL | null): string | undefined {
  const root = base.pathname.replace(/\/$/, "");
  if (address?.origin !== base.origin || !`${address.pathname}/`.startsWith(`${root}/`)) return undefined;
  const fixed = [...base.searchParams.keys()].map(nameIn);
  const pairs = address.search.slice(1).split("&");
  const query = pairs.filter((pair) => !fixed.includes(nameIn(pair))).join("&");
  return address.pathname.slice(root.length) + (query && `?${query}`);
}
