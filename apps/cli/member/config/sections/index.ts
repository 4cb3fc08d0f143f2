import type { Section } from "../section.ts";
import { channels } from "./channels.ts";
import { documents } from "./documents.ts";
import { groups } from "./groups.ts";
import { kits } from "./kits.ts";
import { mappings } from "./mappings.ts";
import { model } from "./model.ts";
import { providers } from "./providers.ts";
import { rules } from "./rules.ts";
import { dualControl, pack, settings } from "./settings.ts";
import { siem } from "./siem.ts";
import { summaries } from "./summaries.ts";
import { toolSets } from "./tool-sets.ts";
import { workflows } from "./workflows.ts";

export const FORMAT_VERSION = 1;

/** In the order in which they are applied: each may name what those before it make. Dual control stays last. */
export const SECTIONS: Section[] = [
  groups,
  kits,
  providers,
  mappings,
  model,
  rules,
  summaries,
  toolSets,
  ...settings,
  pack,
  documents,
  workflows,
  channels,
  siem,
  dualControl,
];
