import type { ServicePaging } from "#api";
import type { Json } from "#core";
import type { CommandDefinition } from "../driver.ts";

/** How one argument is written into a request. */
export type Field = {
  /** Its name in the command's input. */
  argument: string;
  /** Its name on the wire. */
  name: string;
  in: "path" | "query" | "header" | "body";
  /** One of OpenAPI's styles, or `json`, `file` or `tabDelimited`. The default depends on `in`. */
  style?: string;
  explode?: boolean;
  allowReserved?: boolean;
  /** The media type of a part in a multipart body. */
  contentType?: string;
};

export interface Argument {
  field: Omit<Field, "argument">;
  schema: Json;
  required: boolean;
  /** The argument is the whole body. */
  whole?: boolean;
}

export type Body = {
  encoding: "json" | "form" | "multipart" | "raw";
  contentType: string;
  required: boolean;
  /** The argument that is all of the body. Without it the body is made of the fields that are `in` it. */
  whole?: string;
  /** Arguments that the description does not name go into the body too. */
  open?: boolean;
};

/** All that is needed to call an operation. */
export type Binding = {
  method: string;
  path: string;
  fields: Field[];
  body?: Body;
  accept?: string;
  /** The operation declares an `Idempotency-Key`, so it gets one even with no approval. */
  keyed?: boolean;
  /** Names in the query that carry a credential. */
  reserved?: string[];
  /** Headers that every request has. They are never stored in a definition. */
  headers?: Record<string, string>;
  /** From the provider's settings. It is never stored in a definition. */
  paging?: ServicePaging | undefined;
};

export const bindingOf = (command: CommandDefinition): Binding => command.binding as Binding;
