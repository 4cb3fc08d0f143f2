export { Catalog, OFFER_URI } from "./catalog.ts";
export { type Command, GENERIC_TOOLS, type ObjectSchema } from "./command.ts";
export { examplesOf } from "./examples.ts";
export { type Exchange, filterExchange, type Question, Relayed } from "./exchange.ts";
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
  TemplateListing,
} from "./source.ts";
export { countTokens } from "./tokens.ts";
