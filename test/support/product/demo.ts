import type { SpawnOptions } from "node:child_process";
import { Person } from "../members/person.ts";
import type { Launched } from "./processes.ts";

/** The line that `countersign demo --json` prints. */
export interface Announcement {
  url: string;
  pid: number;
  env: Record<string, string>;
  ownerEnv: Record<string, string>;
  tenants: Record<string, { mcp: string; users: Record<string, { email: string; password: string }> }>;
}

/** Enough for the demo to find the machine's Postgres, and none of the product's own settings. */
export const DEMO_ENV: SpawnOptions["env"] = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => /^(PATH|HOME|XDG_|CONDA_|MAMBA_|COUNTERSIGN_PROGRAMS)/.test(name)),
);

export async function announcementOf(demo: Launched): Promise<Announcement> {
  return JSON.parse(await demo.firstLine());
}

export function demoUser({ url, tenants }: Announcement, user: string, tenant = "acme"): Person {
  const { email, password } = tenants[tenant].users[user];
  return new Person(url, tenant, email, password);
}
