import { isRecord, type Json, sha256 } from "#core";
import type { Binding, Body } from "./binding.ts";
import { formText, type Given } from "./form.ts";
import { isJsonType, own } from "./json.ts";
import { isMethodOverride } from "./reserved.ts";
import { deepPairs, jsonText, plainText } from "./styles.ts";
import { refuse, refuseSplit, refuseUnwritable } from "./writable.ts";

export interface Payload {
  contentType: string;
  content: string | Buffer<ArrayBuffer>;
}

interface Upload {
  bytes: Buffer<ArrayBuffer>;
  filename?: string;
  contentType?: string;
}

const isUpload = (value: unknown): boolean =>
  isRecord(value) &&
  "base64" in value &&
  Object.entries(value).every(([key, item]) => /^(base64|filename|contentType)$/.test(key) && typeof item === "string");

function uploadOf(argument: string, value: unknown): Upload {
  if (!isRecord(value)) return { bytes: Buffer.from(plainText(value)) };
  if (!isUpload(value)) refuse(argument, "must be a file: its text, or {base64, filename?, contentType?}");
  const { base64, filename, contentType } = value as { base64: string; filename?: string; contentType?: string };
  // A single leftover base64 character is less than a byte, and the decoder would drop it.
  if (!/^[\w+/\s-]*={0,2}$/.test(base64.trimEnd()) || base64.replace(/[\s=]/g, "").length % 4 === 1)
    refuse(`${argument}.base64`, "is not base64");
  if (contentType !== undefined && !/^[\w.+-]+\/[ -~]+$/.test(contentType)) {
    refuse(`${argument}.contentType`, "is not a media type, such as image/png");
  }
  return { bytes: Buffer.from(base64, "base64"), filename, contentType };
}

/** RFC 7578. `FormData` would rewrite a value's line breaks, and can give a type only to a file. */
function multipart(given: Given[]): Payload {
  // The boundary is a hash of the content, so it cannot occur in it, and the preview equals the real request.
  const boundary = sha256(jsonText(given.map(([, value]) => value))).slice(0, 48);
  const quoted = (text: string): string => `"${text.replace(/["\\\r\n]/g, encodeURIComponent)}"`;
  const part = (disposition: string, type: string | undefined, content: string | Buffer): Buffer[] => {
    const head = `Content-Disposition: form-data; ${disposition}\r\n${type ? `Content-Type: ${type}\r\n` : ""}`;
    return [`--${boundary}\r\n${head}\r\n`, content, "\r\n"].map((piece) => Buffer.from(piece));
  };
  const parts = given.flatMap(([{ argument, name, style, explode, contentType }, value]) => {
    if (style === "deepObject") {
      refuseUnwritable(argument, value, "a multipart body", Number.POSITIVE_INFINITY);
      return deepPairs(argument, name, value).flatMap(([key, item]) =>
        part(`name=${quoted(key)}`, "", plainText(item)),
      );
    }
    const items = [value].flat();
    const joined = explode === false && Array.isArray(value) && style !== "file";
    const isJsonNull = value === null && style !== "file" && isJsonType(contentType ?? "");
    if (!isJsonNull) refuseUnwritable(argument, value, "a multipart body", Array.isArray(value) ? 1 : 0);
    if (joined) refuseSplit(argument, value, ",", plainText);
    return (joined ? [items.map(plainText).join(",")] : items).flatMap((item) => {
      const named = `name=${quoted(name)}`;
      if (style !== "file")
        return part(named, contentType ?? (isRecord(item) ? "application/json" : ""), plainText(item));
      const file = uploadOf(argument, item);
      const type = file.contentType ?? contentType ?? "application/octet-stream";
      return part(`${named}; filename=${quoted(file.filename ?? name)}`, type, file.bytes);
    });
  });
  return {
    contentType: `multipart/form-data; boundary=${boundary}`,
    content: Buffer.concat([...parts, Buffer.from(`--${boundary}--\r\n`)]),
  };
}

/** The further fields of a free-form body. `body_id` gives it an `id` where a parameter has that name. */
function extras({ fields, body }: Binding, input: Json): Given[] {
  const isArgument = (name: string): boolean => fields.some(({ argument }) => argument === name);
  return Object.entries(input)
    .filter(([argument]) => !isArgument(argument))
    .map(([argument, value]) => {
      const name = argument.startsWith("body_") && isArgument(argument.slice(5)) ? argument.slice(5) : argument;
      const declared = fields.find((field) => field.in === "body" && field.name === name);
      if (declared) refuse(argument, `is given as ${declared.argument}`);
      if (isMethodOverride(name)) refuse(argument, "would change the request's method");
      const isFile = body?.encoding === "multipart" && [value].flat().some(isUpload);
      return [{ argument, name, in: "body", style: isFile ? "file" : undefined }, value];
    });
}

function whole({ encoding, contentType }: Body, argument: string, value: unknown): Payload {
  if (encoding === "json") return { contentType, content: jsonText(value) };
  const file = uploadOf(argument, value);
  const type = contentType.includes("*") ? "application/octet-stream" : contentType;
  const charset = /^text\/[^;]*$/i.test(type) ? "; charset=utf-8" : "";
  return { contentType: file.contentType ?? type + charset, content: typeof value === "string" ? value : file.bytes };
}

/** The request's body, from the `given` fields that belong in it. */
export function payloadOf(binding: Binding, input: Json, declared: Given[]): Payload | undefined {
  const { body } = binding;
  if (!body) return undefined;
  if (body.whole) {
    const value = own(input, body.whole);
    return value === undefined ? undefined : whole(body, body.whole, value);
  }
  const given = [...declared, ...(body.open ? extras(binding, input) : [])];
  if (given.length === 0 && !body.required) return undefined;
  if (body.encoding === "multipart") return multipart(given);
  const taken = binding.fields.filter((field) => field.in === "body").map(({ name }) => name);
  const object = Object.fromEntries(given.map(([{ name }, value]) => [name, value]));
  return {
    contentType: body.contentType,
    content: body.encoding === "form" ? formText(given, taken) : jsonText(object),
  };
}
