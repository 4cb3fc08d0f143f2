import { LosslessNumber } from "lossless-json";
import { canonicalJson, type Json } from "#core";
import { withBigIntegers } from "../big-integers.ts";
import type { CommandDefinition } from "../driver.ts";
import { isSpelledNumber } from "./admit.ts";
import { bindingOf, type Field } from "./binding.ts";
import { formText, type Given } from "./form.ts";
import { mapValues, own } from "./json.ts";
import { type Payload, payloadOf } from "./payload.ts";
import { isReservedHeader } from "./reserved.ts";
import { headerText, isDotSegment, pathText } from "./styles.ts";
import { refuse } from "./writable.ts";

export interface HttpRequest {
  method: string;
  url: URL;
  headers: Record<string, string>;
  body?: Payload["content"];
}

/** Whether a place in a template is inside an OData string, where an apostrophe is written twice. */
function isInQuotes(segment: string, at: number): boolean {
  const quotesIn = (text: string): number => text.replace(/\{[^{}]+\}/g, "").split(/'|%27/).length - 1;
  return quotesIn(segment.slice(0, at)) % 2 === 1 && quotesIn(segment.slice(at)) > 0;
}

/** Fills a path template. It refuses `.`, `..` and empty segments, each of which would lead to another route. */
function fillPath(template: string, fields: Field[], input: Json): string {
  const fillSegment = (segment: string): string => {
    let last = "";
    const filled = segment.replace(/\{([^{}]+)\}/g, (_, name: string, at: number) => {
      const field = fields.find((each) => each.in === "path" && each.name === name) as Field;
      last = field.argument;
      const text =
        pathText(field, own(input, last) === undefined ? "" : input[last]) ||
        refuse(last, "is part of the path, so it cannot be empty");
      return isInQuotes(segment, at) ? text.replaceAll("%27", "%27%27") : text;
    });
    return isDotSegment(filled) ? refuse(last, 'is part of the path, so it cannot be "." or ".."') : filled;
  };
  return template.split("/").map(fillSegment).join("/");
}

function header([field, value]: Given): [string, string] {
  const text = headerText(field, value);
  if (/[^\P{Cc}\t]/u.test(text))
    refuse(field.argument, "is a header, so it cannot hold a line break or control character");
  // A header is bytes, which `fetch` takes as one character each.
  return [field.name.toLowerCase(), Buffer.from(text).toString("latin1")];
}

/** In JSON, a number that was given as text goes without its quotes. Anywhere else it is text already. */
function withSpelledNumbers(command: CommandDefinition, input: Json): Json {
  const { fields, body } = bindingOf(command);
  return mapValues(input, (value, argument) => {
    if (!isSpelledNumber(command, argument, value)) return value;
    const field = fields.find((each) => each.argument === argument);
    const isJson = field?.style === "json" || ((!field || field.in === "body") && body?.encoding === "json");
    return isJson ? new LosslessNumber(value) : value;
  });
}

/** Builds the HTTP request for an input, with no credential. Refuses a value that would alter its structure. */
export function requestOf(baseUrl: string, command: CommandDefinition, validated: Json): HttpRequest {
  const binding = bindingOf(command);
  // An approval holds for its input in any order of keys, so that order must not change the request.
  const sorted = JSON.parse(canonicalJson(validated)) as Json;
  const input = withSpelledNumbers(command, withBigIntegers(command.inputSchema, sorted));
  const fieldsIn = (place: Field["in"]): Field[] => binding.fields.filter((field) => field.in === place);
  const givenIn = (place: Field["in"]): Given[] =>
    fieldsIn(place)
      .map((field): Given => [field, own(input, field.argument)])
      .filter(([, value]) => value !== undefined);

  const url = new URL(baseUrl);
  const [path = "", fixedQuery] = fillPath(binding.path, binding.fields, input).split("?");
  const taken = [...fieldsIn("query").map(({ name }) => name), ...(binding.reserved ?? []), ...url.searchParams.keys()];
  url.pathname = url.pathname.replace(/\/$/, "") + path;
  url.search = [url.search.slice(1), fixedQuery, formText(givenIn("query"), taken)].filter(Boolean).join("&");
  url.hash = "";

  const payload = payloadOf(binding, input, givenIn("body"));
  // A stored definition may be from before one of its headers was reserved.
  const allowed = givenIn("header").filter(([{ name }]) => !isReservedHeader(name));
  const headers = {
    ...binding.headers,
    ...Object.fromEntries(allowed.map(header)),
    accept: binding.accept ?? "application/json, */*;q=0.1",
    ...(payload && { "content-type": payload.contentType }),
  };
  return { method: binding.method, url, headers, body: payload?.content };
}
