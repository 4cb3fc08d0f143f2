import { isIP } from "node:net";
import { Redis, type RedisOptions } from "ioredis";

/** A client that retries by itself, and whose errors are its caller's to report. */
export function openRedis(url: string, options: Omit<RedisOptions, "replyMapping">): Redis {
  const { protocol, hostname } = new URL(url);
  // A hosted Redis is often found by the name that TLS sends, and ioredis sends none. TLS allows no IP address there.
  const isNamed = protocol === "rediss:" && !isIP(hostname.replace(/^\[|\]$/g, ""));
  return new Redis(url, { ...options, ...(isNamed && { tls: { servername: hostname } }) }).on("error", () => {});
}
