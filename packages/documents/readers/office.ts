import { unzipSync } from "fflate";
import { MAX_ARCHIVE_ENTRIES, MAX_UNPACKED_BYTES } from "#core";
import { unreadable } from "./content.ts";

/** The XML parts of an Office file, by path. */
export type Parts = Map<string, string>;

/** fflate inflates into a buffer of the size that an entry declares, so an entry that lies is cut short there. */
export function unpackBytes(bytes: Uint8Array, isWanted: (name: string) => boolean): Map<string, Uint8Array> {
  let entries = 0;
  let size = 0;
  const files = unzipSync(bytes, {
    filter({ name, originalSize, size: packedSize }) {
      const wanted = isWanted(name);
      entries += 1;
      if (wanted) size += Math.max(originalSize, packedSize);
      if (entries > MAX_ARCHIVE_ENTRIES || size > MAX_UNPACKED_BYTES) {
        const limit = `${MAX_UNPACKED_BYTES / 2 ** 20} MiB or ${MAX_ARCHIVE_ENTRIES} parts`;
        throw unreadable(`The file unpacks to more than ${limit}. Split it, or save only what the pack needs.`);
      }
      return wanted;
    },
  });
  return new Map(Object.entries(files));
}

export function unpack(bytes: Uint8Array): Parts {
  const decoder = new TextDecoder();
  const files = unpackBytes(bytes, (name) => /\.(xml|rels|vml)$/i.test(name));
  return new Map([...files].map(([name, content]) => [name, decoder.decode(content)]));
}

/** The path of every entry, XML or not. */
export function entryNames(bytes: Uint8Array): string[] {
  const names: string[] = [];
  unzipSync(bytes, { filter: ({ name }) => names.push(name) < 0 });
  return names;
}
