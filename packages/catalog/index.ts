export { CATALOG_URI, Catalog } from "./catalog.ts";
export { type Command, GENERIC_TOOLS, type ObjectSchema } from "./command.ts";
export { examplesOf } from "./examples.ts";
export { filterChannel, type HostChannel, type Question, UpstreamError } from "./host-channel.ts";
export type {
  Prompt,
  PromptArgument,
  PromptListing,
  Relay,
  ResourceContent,
  ResourceFamily,
  ResourceLink,
  SearchHit,
  Source,
  SourceLoader,
  StoredContent,
  TemplateListing,
  TextLoader,
} from "./source.ts";
export { countTokens } from "./tokens.ts";
