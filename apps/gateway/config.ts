import { z } from "zod";
import {
  DEFAULT_ACCESS_LOG_DAYS,
  DEFAULT_CLIENT_TIMEOUT_SECONDS,
  DEFAULT_DATABASE_CONNECTIONS,
  DEFAULT_IDLE_TIMEOUT_SECONDS,
  DEFAULT_REQUESTS_PER_MINUTE,
  DEFAULT_STOP_TIMEOUT_SECONDS,
  DEFAULT_STREAMS,
  isLoopback,
  MAX_ACCESS_LOG_DAYS,
  MAX_REQUEST_SECONDS,
  MIN_ACCESS_LOG_DAYS,
} from "#core";
import { addressRange } from "#outbound";
import { TRACING_VARIABLES, withoutIdleTracing } from "./telemetry/settings.ts";

const required = (hint: string): z.ZodString => z.string({ error: `is not set. ${hint}` });

const POSTGRES_URL = "It looks like postgres://user:password@host:5432/database";
const postgresUrl = required(POSTGRES_URL).regex(/^postgres(ql)?:\/\//, `is not a Postgres URL. ${POSTGRES_URL}`);

const isOrigin = (text: string): boolean => URL.parse(text)?.href === `${URL.parse(text)?.origin}/`;
const toOrigin = (text: string): string => new URL(text).origin;

const count = (max: number, min = 1): z.ZodType<number> => {
  const error = `must be a whole number from ${min} to ${max}`;
  return z.coerce.number({ error }).int({ error }).min(min, { error }).max(max, { error });
};

const listOf = (item: z.ZodType<string, string>): z.ZodType<string[]> =>
  z
    .string()
    .transform((text) => text.split(/[\s,]+/).filter(Boolean))
    .pipe(z.array(item));

const SECRET_KEYS = {
  SECRET_KEY: required("Make one with: openssl rand -hex 32").min(32, "must be at least 32 characters long"),
  SECRET_KEY_PREVIOUS: z.string().optional(),
};

const Environment = z
  .object({
    DATABASE_URL: postgresUrl,
    REDIS_URL: z.url({ protocol: /^rediss?$/, error: "must look like redis://host:6379" }).optional(),
    PUBLIC_URL: required("It is the address that hosts and browsers use, such as https://countersign.example.com")
      .refine(isOrigin, {
        error: "must be an origin with no path, such as https://countersign.example.com",
        abort: true,
      })
      .transform(toOrigin)
      .refine(
        (origin) => origin.startsWith("https:") || (origin.startsWith("http:") && isLoopback(new URL(origin).hostname)),
        "must be https, except on loopback",
      ),
    ...SECRET_KEYS,
    HOST: z.string().default("127.0.0.1"),
    PORT: count(65_535).default(8080),
    DATABASE_CONNECTIONS: count(1_000, 4).default(DEFAULT_DATABASE_CONNECTIONS),
    CLIENT_TIMEOUT_SECONDS: count(MAX_REQUEST_SECONDS).default(DEFAULT_CLIENT_TIMEOUT_SECONDS),
    IDLE_TIMEOUT_SECONDS: count(3_600).default(DEFAULT_IDLE_TIMEOUT_SECONDS),
    STOP_DELAY_SECONDS: count(3_600, 0).default(0),
    STOP_TIMEOUT_SECONDS: count(3_600).default(DEFAULT_STOP_TIMEOUT_SECONDS),
    METRICS_HOST: z.string().default("127.0.0.1"),
    METRICS_PORT: count(65_535).optional(),
    ...TRACING_VARIABLES,
    TRUSTED_PROXIES: listOf(addressRange).default([]),
    OUTBOUND_ALLOW: listOf(addressRange).default([]),
    HTTPS_PROXY: z.string().optional(),
    HTTP_PROXY: z.string().optional(),
    NO_PROXY: listOf(z.string()).default([]),
    SMTP_URL: z.url({ protocol: /^smtps?$/, error: "must look like smtps://user:password@host:465" }).optional(),
    MAIL_FROM: z.string().includes("@", "must be an address, such as Countersign <countersign@example.com>").optional(),
    TIMESTAMP_URL: z.url({ protocol: /^https?$/, error: "must look like https://tsa.example.com/tsr" }).optional(),
    ALLOWED_ORIGINS: listOf(
      z.string().refine(isOrigin, "must list origins, such as https://host.example.com").transform(toOrigin),
    ).default(["https://claude.ai", "https://chatgpt.com", "https://vscode.dev"]),
    LOG_LEVEL: z.enum(["fatal", "error", "warn", "info", "debug", "silent"]).default("info"),
    ACCESS_LOG_DAYS: count(MAX_ACCESS_LOG_DAYS, MIN_ACCESS_LOG_DAYS).default(DEFAULT_ACCESS_LOG_DAYS),
    LIMIT_REQUESTS_PER_MINUTE: count(1_000_000_000).default(DEFAULT_REQUESTS_PER_MINUTE),
    LIMIT_STREAMS: count(1_000_000).default(DEFAULT_STREAMS),
    LIMIT_TENANT_REQUESTS_PER_MINUTE: count(1_000_000_000).optional(),
    LIMIT_TENANT_STREAMS: count(100_000_000).optional(),
  })
  .refine(({ PORT, METRICS_PORT }) => METRICS_PORT !== PORT, {
    path: ["METRICS_PORT"],
    error: "must differ from PORT: metrics are never served on the public port",
  })
  .refine(({ SMTP_URL, MAIL_FROM }) => !SMTP_URL || MAIL_FROM, {
    path: ["MAIL_FROM"],
    error: "is not set, and SMTP_URL needs it",
  });

const MigrationEnvironment = z.object({ MIGRATION_DATABASE_URL: postgresUrl, DATABASE_URL: postgresUrl });

export type Config = z.infer<typeof Environment>;

/** An empty variable counts as unset. An error names each variable at fault, and never repeats its value. */
function read<T>(schema: z.ZodType<T>, env: NodeJS.ProcessEnv): T {
  const parsed = schema.safeParse(Object.fromEntries(Object.entries(env).filter(([, value]) => value)));
  if (parsed.success) return parsed.data;
  const faults = parsed.error.issues.map(({ path, message }) => `  ${String(path[0])}: ${message}`);
  throw new Error(`The configuration is not valid.\n${faults.join("\n")}`);
}

/** These have two spellings. As in curl, the lower-case one counts first. */
const proxyVariables = (env: NodeJS.ProcessEnv): NodeJS.ProcessEnv =>
  Object.fromEntries(
    ["HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY"].map((name) => [name, env[name.toLowerCase()] || env[name]]),
  );

export const readConfig = (env: NodeJS.ProcessEnv): Config =>
  read(Environment, { ...withoutIdleTracing(env), ...proxyVariables(env) });

export const readMigrationConfig = (env: NodeJS.ProcessEnv): z.infer<typeof MigrationEnvironment> =>
  read(MigrationEnvironment, env);

const OwnerEnvironment = z.object({ MIGRATION_DATABASE_URL: postgresUrl });
const KeyholderEnvironment = OwnerEnvironment.extend(SECRET_KEYS);

export const readOwnerConfig = (env: NodeJS.ProcessEnv): z.infer<typeof OwnerEnvironment> =>
  read(OwnerEnvironment, env);

/** For the operator's tasks that need SECRET_KEY as well as the database owner's URL. */
export const readKeyholderConfig = (env: NodeJS.ProcessEnv): z.infer<typeof KeyholderEnvironment> =>
  read(KeyholderEnvironment, env);
