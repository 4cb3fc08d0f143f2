import { CLIENT_CAPABILITIES_META_KEY } from "@modelcontextprotocol/server";
import type { Command } from "#catalog";
import { isRecord, type Json, listOf, objectOf } from "#core";

/** Whether a host declares MCP Apps. Only such a host knows to keep an app's own tools from its model. */
export const declaresApps = (capabilities: unknown): boolean =>
  "io.modelcontextprotocol/ui" in objectOf(objectOf(capabilities).extensions);

export const requestDeclaresApps = (envelope: unknown): boolean =>
  declaresApps(objectOf(envelope)[CLIENT_CAPABILITIES_META_KEY]);

/** Whether a tool is meant for a model, and not only for the page of an app. */
export function isForModels({ display }: Command): boolean {
  const { visibility } = objectOf(display?._meta?.ui);
  return !Array.isArray(visibility) || visibility.includes("model");
}

/** A resource's contents under the address by which the host asked for it as a page. */
export function asPage(result: Json, uri: string, pageUri: string): Json {
  const moved = (item: unknown): unknown => (isRecord(item) && item.uri === uri ? { ...item, uri: pageUri } : item);
  return { ...result, contents: listOf(result.contents).map(moved) };
}
