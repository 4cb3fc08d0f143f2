import type { LedgerEntry } from "#api";

/** `lost` is a connection that broke, and `error` a 500. `broken` is what no fault excuses, such as no answer in time. */
export type Outcome = "ok" | "refused" | "unavailable" | "lost" | "error" | "broken";

/** What a service answers once it has acted, and the state in which that must leave a request. */
export const VERDICTS = {
  success: "done",
  "400, session expired": "failed",
  "429": "failed",
  "503": "unknown",
  "307": "unknown",
  "not JSON-RPC": "unknown",
  "cut short": "unknown",
  dropped: "unknown",
} as const;
export type Answer = keyof typeof VERDICTS;
export type Verdict = (typeof VERDICTS)[Answer];

const ODD_HTTP: Answer[] = ["400, session expired", "429", "503", "307", "cut short"];
export const ODD_ANSWERS = { openapi: ODD_HTTP, mcp: [...ODD_HTTP, "not JSON-RPC"] as Answer[] };

export interface Call {
  what: string;
  replica: number;
  start: number;
  end: number;
  outcome: Outcome;
  answer: string;
  /** For a consequential call: what it was to do, and what the answer said became of that, if it said. */
  key?: string;
  told?: Verdict;
}

/** Something that happened in the world. The load gives each thing that it wants done a `key` of its own. */
export interface Effect {
  kind: "openapi" | "mcp" | "filing" | "motion" | "connector" | "ungated";
  key: string;
  at: number;
  /** The approval that it named, where it names one. */
  approvalId?: string;
  /** For an effect at a service. */
  answer?: Answer;
  answeredAt?: number;
}

export interface Decision {
  approvalId: string;
  decision: "approve" | "reject" | "withdraw";
  sentAt: number;
  acknowledged: boolean;
}

/** What a subscriber held once a resource had stopped changing. It reads only when the protocol tells it to. */
export interface Sighting {
  subscriber: string;
  uri: string;
  version: number;
  seen: number;
}

/** What one tenant's clients and services saw, and what Postgres held at the end. */
export interface TenantHistory {
  /** Its id, and the name that is in everything it writes. */
  marks: string[];
  calls: Call[];
  /** The text of its streams, and of what reached its services. */
  received: string[];
  effects: Effect[];
  decisions: Decision[];
  sightings: Sighting[];
  /** Facts such as `issue 3 <title>`: those that an answer vouched for, and those in the tables. */
  acknowledged: string[];
  stored: string[];
  approvals: { id: string; key: string; state: string; hasResult: boolean; isConnectors?: boolean }[];
  ledger: LedgerEntry[];
  /** Each head that was served during the run, and last the one in the table. */
  heads: { seq: number; hash: string }[];
  /** The product's own verification, which also ties rows to entries. */
  verified: boolean;
}

export const FAULT_KINDS = [
  "kill a replica",
  "freeze a replica",
  "restart Postgres, fast",
  "restart Postgres, immediate",
  "make Postgres read-only",
  "fill Postgres's disk",
  "stop Redis",
  "flush Redis",
  "stall the upstreams",
  "kill the connector",
  "restart the connector",
  "cut the connector's link",
] as const;

/** These also come in a form that outlasts the lock's timeout and the lease. */
export const LONG_FAULT_KINDS: Fault["kind"][] = [
  "freeze a replica",
  "restart Postgres, immediate",
  "make Postgres read-only",
  "fill Postgres's disk",
  "stall the upstreams",
];

export interface Fault {
  kind: (typeof FAULT_KINDS)[number];
  replica?: number;
  long?: boolean;
  /** The connector's link was on that replica. */
  hadLink?: boolean;
  start: number;
  end: number;
}

export interface History {
  tenants: TenantHistory[];
  faults: Fault[];
  /** Replicas that ended when nobody had told them to. */
  exits: string[];
}

export const emptyHistory = (marks: string[]): TenantHistory => ({
  marks,
  calls: [],
  received: [],
  effects: [],
  decisions: [],
  sightings: [],
  acknowledged: [],
  stored: [],
  approvals: [],
  ledger: [],
  heads: [],
  verified: false,
});
