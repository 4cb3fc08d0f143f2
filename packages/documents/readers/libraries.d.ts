declare module "saxen" {
  type Decode = (text: string) => string;
  export class Parser {
    on(
      event: "openTag",
      handle: (name: string, attributes: () => Record<string, string>, decode: Decode) => void,
    ): void;
    on(event: "closeTag" | "cdata", handle: (nameOrText: string) => void): void;
    on(event: "text", handle: (text: string, decode: Decode) => void): void;
    /** Throws on XML that is not well formed. */
    parse(xml: string): void;
  }
}

// The package declares its types under the name that it had before it was forked.
declare module "@mixmark-io/domino" {
  export function createDocument(html: string, force: true): Document;
}
