import { diffChars } from "diff";
import { isRecord, type Json } from "#core";

/** Keys without which something would be left open. */
const SAFETY_KEYS = ["approvedOnly", "perMember", "issuer", "tenant"];
/** Other names that people give them. Hosts' own `autoApprove` is not among them. */
const SAME_IDEA = /^(?!auto).*approv|^per(user|person|member)|^tenant/;

const plain = (key: string): string => key.toLowerCase().replace(/[^a-z]/g, "");

function resembles(key: string, safetyKey: string): boolean {
  const changed = diffChars(plain(key), plain(safetyKey)).filter(({ added, removed }) => added || removed);
  return changed.reduce((sum, { value }) => sum + value.length, 0) <= safetyKey.length / 3;
}

function refuse(place: string): never {
  throw new Error(
    `${place} would have no effect. Write "approvedOnly" and "perMember" in a server's entry, ` +
      'and "issuer" and "tenant" at the top, in just that spelling.',
  );
}

/** Gives the keys that are not `known`. Throws for one that may be meant as a safety key, misspelt or misplaced. */
export function otherKeys(holder: Json, known: string[], where: string): string[] {
  for (const [key, value] of Object.entries(holder)) {
    const misplaced = Object.keys(isRecord(value) ? value : {}).find((one) => /^(approvedOnly|perMember)$/i.test(one));
    if (misplaced) refuse(`${where}${key}.${misplaced}`);
  }
  const others = Object.keys(holder).filter((key) => !known.includes(key));
  const meant = others.find((key) => SAME_IDEA.test(plain(key)) || SAFETY_KEYS.some((one) => resembles(key, one)));
  return meant ? refuse(where + meant) : others;
}
