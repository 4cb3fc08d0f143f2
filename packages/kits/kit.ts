import type { Source } from "#catalog";
import type { KitContext } from "./context.ts";

/** A text that a kit serves as a resource, and that a tenant may replace like any document. */
export interface KitDocument {
  slug: string;
  uri: string;
  title: string;
  description: string;
  /** Markdown, served until the tenant uploads its own. */
  text: string;
}

/** A built-in workflow that a tenant turns on or off. */
export interface Kit {
  name: string;
  title: string;
  description: string;
  onByDefault?: boolean;
  documents?: KitDocument[];
  /** Called once for each replica. */
  provide(context: KitContext): Source;
}
