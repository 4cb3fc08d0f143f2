import ipaddr from "ipaddr.js";
import { z } from "zod";

/** An address or a CIDR range, as an operator writes it. */
export const addressRange: z.ZodType<string, string> = z.union([z.ipv4(), z.ipv6(), z.cidrv4(), z.cidrv6()], {
  error: "must list addresses or CIDR ranges",
});

/** "listed" is an address in the operator's ranges. Of the rest, only public unicast ones may be reached. */
export function classifyAddress(address: string, allowed: readonly string[]): "listed" | "public" | "forbidden" {
  // `process` turns an IPv4 address that is written as IPv6 back into what it is.
  const parsed = ipaddr.process(address);
  const listed = allowed.some((range) => {
    const [base, bits] = ipaddr.parseCIDR(range.includes("/") ? range : `${range}/${range.includes(":") ? 128 : 32}`);
    return base.kind() === parsed.kind() && parsed.match(base, bits);
  });
  if (listed) return "listed";
  // Only 2000::/3 is assigned for global use. The library labels any unknown range as unicast, so that is not enough.
  const global = parsed.kind() === "ipv4" || parsed.match(ipaddr.parseCIDR("2000::/3"));
  return global && parsed.range() === "unicast" ? "public" : "forbidden";
}
