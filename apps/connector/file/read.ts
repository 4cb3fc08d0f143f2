import { readFileSync } from "node:fs";
import { parseEnv } from "node:util";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { z } from "zod";
import { DEFAULT_CONNECTOR_IDLE_SECONDS, DEFAULT_CONNECTOR_PROCESSES, isLoopback, isRecord } from "#core";
import { parseJsonWithComments } from "./json-with-comments.ts";
import { otherKeys } from "./keys.ts";
import { secretsInAddress, secretsInArguments, secretsInValue } from "./secret-values.ts";
import { expand, LIKE_MEMBER, MEMBER, TOKEN_VARIABLE } from "./variables.ts";

interface Named {
  name: string;
  approvedOnly: string[];
}

/** In the texts of a `perMember` entry, `MEMBER` stands for the member's id. */
export interface StdioEntry extends Named {
  type: "stdio";
  command: string;
  args: string[];
  env: Record<string, string>;
  cwd: string | undefined;
  perMember: boolean;
}

export interface HttpEntry extends Named {
  type: "http" | "openapi";
  url: URL;
  headers: Record<string, string>;
  /** The address or the path of an OpenAPI description. */
  openapi: string | undefined;
}

export type Entry = StdioEntry | HttpEntry;

export interface ConnectorFile {
  entries: Entry[];
  issuer: string | undefined;
  tenant: string | undefined;
  maxProcesses: number;
  idleSeconds: number;
  secrets: string[];
  /** What its reader should know of how it was understood. */
  notes: string[];
}

const text = z.union([z.string(), z.number(), z.boolean()], { error: "must be text" }).transform(String);
const texts = z.record(z.string(), text.nullable()).nullish();

const Written = z.object({
  type: z.string().nullish(),
  command: z.string().min(1).nullish(),
  args: z.array(text).nullish(),
  env: texts,
  envFile: z.string().nullish(),
  cwd: z.string().nullish(),
  url: z.string().nullish(),
  httpUrl: z.string().nullish(),
  serverUrl: z.string().nullish(),
  headers: texts,
  openapi: z.string().min(1).optional(),
  disabled: z.boolean().nullish(),
  enabled: z.boolean().nullish(),
  perMember: z.boolean().default(false),
  approvedOnly: z.array(z.string().min(1).max(200)).max(1_000).default([]),
});
type Written = z.infer<typeof Written>;

const servers = z.record(z.string().min(1).max(100), z.record(z.string(), z.unknown())).optional();
const Top = z.object({
  mcpServers: servers,
  servers,
  issuer: z.string().optional(),
  tenant: z.string().min(1).optional(),
  maxProcesses: z.int().min(1).max(10_000).default(DEFAULT_CONNECTOR_PROCESSES),
  idleSeconds: z.number().min(1).default(DEFAULT_CONNECTOR_IDLE_SECONDS),
});

function checked<T>(schema: z.ZodType<T>, value: unknown, where: string): T {
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  throw new Error(error.issues.map(({ path, message }) => `${where}${path.join(".")}: ${message}.`).join(" "));
}

/** The token and the issuer's keys travel to and from this address. */
export function gatewayOrigin(what: string, given: string): string {
  const url = URL.parse(given);
  if (url?.protocol === "https:" || (url?.protocol === "http:" && isLoopback(url.hostname))) return url.origin;
  throw new Error(`${what} must begin with https://. Plain http is taken only for localhost.`);
}

/** Reads one server's entry, and adds what it learns to the file's secrets and notes. */
class EntryReader {
  constructor(
    private readonly name: string,
    private readonly written: Written,
    private readonly env: NodeJS.ProcessEnv,
    private readonly file: Pick<ConnectorFile, "secrets" | "notes">,
  ) {}

  read(): Entry {
    const { command, url, httpUrl, serverUrl } = this.written;
    const address = httpUrl ?? url ?? serverUrl;
    if (command && !address) return this.#stdio(command);
    if (address && !command) return this.#http(address);
    return this.#fail("", 'needs either "command" or "url"');
  }

  #stdio(given: string): StdioEntry {
    const { name, written } = this;
    const { perMember, approvedOnly, envFile } = written;
    if (written.openapi) this.#fail(".openapi", 'goes with "url", and not with "command"');
    const command = this.#expand("command", given);
    const args = (written.args ?? []).map((argument) => this.#expand("args", argument));
    const env = { ...(envFile && this.#variablesIn(this.#expand("envFile", envFile))), ...this.#values("env") };
    const cwd = written.cwd ? this.#expand("cwd", written.cwd) : undefined;
    this.file.secrets.push(...secretsInArguments(args));
    if (perMember && ![command, ...args, ...Object.values(env), cwd].some((one) => one?.includes(MEMBER)))
      this.file.notes.push(`${name} has a process for each member, but no \${member}: they share any files they keep.`);
    return { type: "stdio", name, command, args, env, cwd, perMember, approvedOnly };
  }

  #http(address: string): HttpEntry {
    const { name, written } = this;
    const { approvedOnly } = written;
    if (written.perMember) this.#fail(".perMember", 'needs "command", since an address has no process to start');
    if (written.openapi && approvedOnly.length > 0)
      this.#fail(".approvedOnly", "is not checked for OpenAPI. Have the service check the approval statement itself");
    const url = URL.parse(this.#expand("url", address));
    if (!url || !/^https?:$/.test(url.protocol)) return this.#fail(".url", "must begin with http:// or https://");
    const openapi = written.openapi && this.#expand("openapi", written.openapi);
    this.file.secrets.push(...secretsInAddress(url.href), ...secretsInAddress(openapi ?? ""));
    const headers = this.#values("headers");
    if (url.username || url.password) {
      const pair = decodeURIComponent(`${url.username}:${url.password}`);
      headers.authorization ??= `Basic ${Buffer.from(pair).toString("base64")}`;
      this.file.secrets.push(headers.authorization);
      Object.assign(url, { username: "", password: "" });
    }
    for (const [header, value] of Object.entries(headers))
      if (!/^[\w!#$%&'*+.^`|~-]+$/.test(header) || /[^\t -~\x80-\xff]/.test(value))
        this.#fail(`.headers.${header}`, "holds a character that no header may");
    return { type: openapi ? "openapi" : "http", name, url, headers, openapi, approvedOnly };
  }

  #values(key: "env" | "headers"): Record<string, string> {
    const values: Record<string, string> = {};
    for (const [name, given] of Object.entries(this.written[key] ?? {})) {
      if (given === null) continue;
      const value = this.#expand(`${key}.${name}`, given);
      this.file.secrets.push(...secretsInValue(name, value));
      values[key === "headers" ? name.toLowerCase() : name] = value;
    }
    return values;
  }

  #variablesIn(path: string): Record<string, string> {
    const { [TOKEN_VARIABLE]: _token, ...variables } = parseEnv(readText(path)) as Record<string, string>;
    this.file.secrets.push(...Object.entries(variables).flatMap(([name, value]) => secretsInValue(name, value)));
    return variables;
  }

  #expand(key: string, given: string): string {
    try {
      const value = expand(given, this.env, (...variable) => this.file.secrets.push(...secretsInValue(...variable)));
      if (value.includes(MEMBER) && !this.written.perMember) throw new Error(`has \${member}, which needs "perMember"`);
      if (this.written.perMember && LIKE_MEMBER.test(value))
        throw new Error(`would be the same for all members. Write the member's id as \${member}`);
      return value;
    } catch (error) {
      return this.#fail(`.${key}`, (error as Error).message);
    }
  }

  #fail(key: string, problem: string): never {
    throw new Error(`${this.name}${key} ${problem}.`);
  }
}

export function parseConnectorFile(source: string, env: NodeJS.ProcessEnv): ConnectorFile {
  const whole = parseJsonWithComments(source);
  if (!isRecord(whole)) throw new Error('It must be an object with "mcpServers".');
  otherKeys(whole, Object.keys(Top.shape), "");
  const { mcpServers = {}, servers = {}, issuer, tenant, ...limits } = checked(Top, whole, "");
  const file: ConnectorFile = {
    ...{ entries: [], secrets: [], notes: [], tenant, ...limits },
    issuer: issuer === undefined ? undefined : gatewayOrigin("issuer", issuer),
  };
  for (const [name, given] of [...Object.entries(mcpServers), ...Object.entries(servers)]) {
    if (given.disabled === true || given.enabled === false) {
      // Another server may be able to read this file.
      const values = [given.env, given.headers].flatMap((one) => (isRecord(one) ? Object.entries(one) : []));
      file.secrets.push(...values.flatMap(([key, value]) => secretsInValue(key, String(value))));
      continue;
    }
    if (file.entries.some((entry) => entry.name === name)) throw new Error(`${name} is in both lists of servers.`);
    const ignored = otherKeys(given, Object.keys(Written.shape), `${name}.`);
    if (ignored.length > 0) file.notes.push(`${name}: these keys have no effect here: ${ignored.join(", ")}.`);
    const written = checked(Written, given, `${name}.`);
    const entry = new EntryReader(name, written, env, file).read();
    if (written.type === "sse") file.notes.push(`${name} is left out: the SSE transport of 2024 is not carried.`);
    else file.entries.push(entry);
  }
  if (file.entries.length === 0) throw new Error(['It offers no server under "mcpServers".', ...file.notes].join(" "));
  if (file.entries.length > 200) throw new Error("It has more than 200 servers.");
  return file;
}

function readText(path: string): string {
  try {
    return legacyHookDecode(readFileSync(path), "utf-8");
  } catch (error) {
    throw new Error(`${path} cannot be read (${(error as NodeJS.ErrnoException).code}).`);
  }
}

export function readConnectorFile(path: string, env: NodeJS.ProcessEnv): ConnectorFile {
  const source = readText(path);
  try {
    return parseConnectorFile(source, env);
  } catch (error) {
    throw new Error(`${path} cannot be used. ${(error as Error).message}`);
  }
}
