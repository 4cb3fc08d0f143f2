import type { Receipt } from "#proof";
import type { NamedCheckpoint } from "./checkpoints.ts";
import type { Decision } from "./decisions.ts";
import type { ProvenRequest } from "./request.ts";
import type { Stamp } from "./stamp.ts";

export interface ProvenFiling {
  kind: "filing";
  receipt: Receipt;
  decisions: Decision[];
  /** How many were found in their documents. */
  quotations: number;
}

export type Proven = (ProvenFiling | ProvenRequest) & {
  /** Whether the bundle has the whole ledger, or only its own entries. */
  proof: "ledger" | "inclusion";
  checkpoint: NamedCheckpoint;
  kept: NamedCheckpoint[];
  timestamp: Stamp | null;
};
