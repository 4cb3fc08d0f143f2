import { asPageUri, type ToolDisplay } from "#catalog";
import { isRecord, type Json, listOf } from "#core";
import { exposedUri } from "../uris.ts";

// Hosts trust these keys, or take them for the protocol's own, so an upstream must not set them.
const RESERVED = /^(countersign|io\.modelcontextprotocol)\//i;
/** Beside `ui.resourceUri`, the keys under which hosts look for the page that shows a tool's result. */
const PAGE_KEYS = ["ui/resourceUri", "openai/outputTemplate"];

/** An icon with only the fields that are well formed. The specification allows no other source than these two. */
function iconOf(icon: unknown): Json[] {
  if (!isRecord(icon) || typeof icon.src !== "string" || !/^(https:\/\/|data:image\/)/i.test(icon.src)) return [];
  const { src, mimeType, sizes, theme } = icon;
  const named = [sizes].flat().filter((size) => typeof size === "string");
  return [
    {
      src,
      ...(typeof mimeType === "string" && { mimeType }),
      ...(named.length > 0 && { sizes: named }),
      ...((theme === "light" || theme === "dark") && { theme }),
    },
  ];
}

/** What is usable of a tool's icons and `_meta`, if anything is. */
export function displayOf(tool: { icons?: unknown; _meta?: unknown }): ToolDisplay | undefined {
  const icons = listOf(tool.icons).flatMap(iconOf);
  const marks = Object.entries(isRecord(tool._meta) ? tool._meta : {}).filter(([key]) => !RESERVED.test(key));
  if (icons.length + marks.length === 0) return undefined;
  return { ...(icons.length > 0 && { icons }), ...(marks.length > 0 && { _meta: Object.fromEntries(marks) }) };
}

/** Puts the address of a tool's page into the provider's namespace, where hosts can read it. */
export function exposedDisplay(namespace: string, display: ToolDisplay | undefined): ToolDisplay | undefined {
  if (!display?._meta) return display;
  const exposed = (holder: Json, keys: string[]): Json => {
    const entries = Object.entries(holder).flatMap(([key, value]) => {
      if (!keys.includes(key)) return [[key, value]];
      return typeof value === "string" ? [[key, asPageUri(exposedUri(namespace, value))]] : [];
    });
    return Object.fromEntries(entries);
  };
  const _meta = exposed(display._meta, PAGE_KEYS);
  if (isRecord(_meta.ui)) _meta.ui = exposed(_meta.ui, ["resourceUri"]);
  return { ...display, _meta };
}
