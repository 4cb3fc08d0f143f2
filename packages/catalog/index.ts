export { asPageUri, behindPageUri } from "./app-pages.ts";
export { CATALOG_URI, Catalog } from "./catalog.ts";
export { type Command, GENERIC_TOOLS, type ObjectSchema, type ToolDisplay } from "./command.ts";
export { examplesOf } from "./examples.ts";
export { filterChannel, type HostChannel, type Question, UpstreamError } from "./host-channel.ts";
export { OUR_SCHEMES } from "./load-sources.ts";
export { schemaOfArgument } from "./schemas/arguments.ts";
export { schemaForHosts, withoutHeaders } from "./schemas/for-hosts.ts";
export { subschemasOf } from "./schemas/keywords.ts";
export { repairSchema } from "./schemas/repair.ts";
export { unquoted, withOwnNames } from "./schemas/spellings.ts";
export type {
  Need,
  Prompt,
  PromptArgument,
  PromptListing,
  Relay,
  ResourceContent,
  ResourceFamily,
  ResourceLink,
  SearchHit,
  Source,
  SourceLoaders,
  StoredContent,
  TemplateListing,
  TextLoader,
} from "./source.ts";
export { countTokens } from "./tokens.ts";
