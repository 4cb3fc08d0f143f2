import { upgradeFromTwoToThree } from "@scalar/openapi-parser";
import { type Json, listOf, objectOf } from "#core";
import { mapValues } from "./json.ts";
import { resolveOrEmpty } from "./refs.ts";

const STYLES: Json = { ssv: "spaceDelimited", pipes: "pipeDelimited", tsv: "tabDelimited" };

const upgrade = (part: Json): Json => upgradeFromTwoToThree(structuredClone({ swagger: "2.0", ...part })) as Json;

export function swaggerServers({ host, basePath, schemes }: Json): unknown {
  const plain = listOf(schemes).includes("http") && !listOf(schemes).includes("https");
  return upgrade({ host, basePath, schemes: [plain ? "http" : "https"] }).servers;
}

function listStyle({ type, collectionFormat }: Json): Json {
  return type === "array" ? { style: STYLES[String(collectionFormat)], explode: collectionFormat === "multi" } : {};
}

/**
 * One Swagger 2.0 operation as OpenAPI 3. The upgrader gives up on a whole document at its first fault, so it gets
 * one operation at a time, and schemas' `$ref`s still point into the original.
 */
export function upgradeOperation(document: Json, operation: Json): Json {
  const parameters = listOf(operation.parameters).map(objectOf);
  const form = parameters.filter((parameter) => parameter.in === "formData");
  const declared = listOf(operation.consumes ?? document.consumes);
  const hasFile = form.some(({ type }) => type === "file");
  const formType = hasFile ? "multipart/form-data" : "application/x-www-form-urlencoded";
  const isForm = (type: unknown): boolean => /form-(data|urlencoded)/.test(String(type));
  const forForm = hasFile || !declared.some(isForm) ? [formType] : declared;
  const consumes = form.length > 0 ? forForm : declared.length > 0 ? declared : undefined;
  const responses = mapValues(objectOf(operation.responses), (each) => ({
    schema: resolveOrEmpty(document, each).schema,
  }));
  const produces = operation.produces ?? document.produces;
  const { paths } = upgrade({ produces, paths: { "/": { post: { ...operation, consumes, responses } } } });
  const upgraded = objectOf(objectOf(objectOf(paths)["/"]).post);

  // The upgrader loses tab-separated lists, and all of a form's field but its type.
  for (const parameter of listOf(upgraded.parameters).map(objectOf)) {
    const original = parameters.find(({ name, in: place }) => name === parameter.name && place === parameter.in);
    if (parameter.in === "query") Object.assign(parameter, listStyle(original ?? {}));
  }
  if (form.length === 0) return upgraded;
  const byName = Object.fromEntries(form.map((field) => [field.name, field]));
  const required = form.filter((field) => field.required).map(({ name }) => name);
  const media = {
    schema: { type: "object", properties: byName, required },
    encoding: mapValues(byName, (field) => listStyle(objectOf(field))),
  };
  const content = mapValues(objectOf(objectOf(upgraded.requestBody).content), () => media);
  return { ...upgraded, requestBody: { required: required.length > 0, content } };
}
