import { compliance } from "./compliance/index.ts";
import type { Kit } from "./kit.ts";
import { motions } from "./motions/index.ts";
import { notes } from "./notes/index.ts";
import { releaseNotes } from "./release-notes/index.ts";
import { tracker } from "./tracker/index.ts";

/** In the order in which hosts see them. */
export const KITS: Kit[] = [compliance, releaseNotes, tracker, notes, motions];
