import type { CitationView } from "#api";
import { oneLine } from "#core";
import { liveText } from "#documents";
import type { ListedDocument } from "../library.ts";
import type { Finding } from "../verdict.ts";
import type { Claim } from "./claims.ts";
import { type Figure, figuresClaimed, figuresSupportedBy, unsupported } from "./figures.ts";
import { slugIn } from "./locate.ts";

const MAX_LISTED = 25;
const EXCERPT_CHARS = 100;
const LINK = /compliance:\/\/documents\/[\w-]+|(?<=\]\()[^()\s]{1,2000}|\bhttps?:\/\/[^\s<>()]{1,2000}/g;

const excerpt = (text: string, most = EXCERPT_CHARS): string =>
  `"${oneLine(text.slice(0, most).toWellFormed())}${text.length > most ? "…" : ""}"`;

/** A claim, with all that can be worked out about it before the draft's facts are known. */
interface ReadClaim extends Claim {
  /** The numbers and dates that its own quotations lack. */
  figures: Figure[];
  links: string[];
}

/** What an author wrote and cited, as far as it can be checked before the tenant's lock. */
export interface Cited {
  claims: ReadClaim[];
  citations: CitationView[] | undefined;
}

/** It yields after each claim, since a narrative may be long. */
export function* readClaims(claims: Claim[], citations: CitationView[] = []): Generator<undefined, ReadClaim[]> {
  const quoted = new Map<string, Set<string>>();
  for (const { id, quote, found } of citations) {
    if (found) quoted.set(id, figuresSupportedBy([liveText(quote)]));
    yield;
  }
  const read: ReadClaim[] = [];
  for (const claim of claims) {
    const own = claim.isLabel ? [...quoted.values()] : claim.citations.flatMap((id) => quoted.get(id) ?? []);
    const links = [...new Set(claim.text.match(LINK))].filter((link) => !link.startsWith("#"));
    read.push({ ...claim, figures: unsupported(figuresClaimed(claim.text), ...own), links });
    yield;
  }
  return read;
}

const broken = (message: string, document?: string): Finding => ({
  code: "citation_broken",
  severity: "blocking",
  ...(document && { document }),
  message,
});

function brokenCitation({ id, uri, quote, source, passage }: CitationView): Finding {
  if (!source) {
    return broken(
      `Citation ${id} names ${excerpt(uri)}, which is no uploaded document. Use compliance://documents/SLUG.`,
    );
  }
  const nearest = passage
    ? `The nearest passage, at line ${passage.line}, is: ${excerpt(passage.before + passage.text + passage.after, 1_000)}`
    : "No passage is like it.";
  const crossedOut = passage?.text.includes("~~") ? " Text between ~~ marks is crossed out, and does not count." : "";
  const message = `Citation ${id}: ${excerpt(quote)} is not in version ${source.version} of ${source.title}. ${nearest}`;
  return broken(`${message}${crossedOut} Quote it word for word, or drop the claim, and assemble again.`, source.slug);
}

function listed(code: string, severity: Finding["severity"], messages: string[]): Finding[] {
  const rest = messages.length - MAX_LISTED;
  const more = rest > 0 ? [`${rest} more findings of the kind ${code} are not listed.`] : [];
  return [...messages.slice(0, MAX_LISTED), ...more].map((message) => ({ code, severity, message }));
}

/**
 * The findings about what an author wrote. `known` holds the numbers and dates that code worked out, besides the
 * documents' own dates. Without `citations`, a mark is an ordinary footnote and blocks nothing.
 */
export function checkClaims({ claims, citations }: Cited, documents: ListedDocument[], known: string[]): Finding[] {
  const ids = new Set(citations?.map(({ id }) => id));
  const slugs = documents.flatMap(({ slug, current }) => (current ? slug : []));
  const dates = documents.flatMap(({ current, reviewDue }) => [current?.asOf ?? "", reviewDue ?? ""]);
  const computed = figuresSupportedBy([...new Set([...known, ...dates])]);
  const dangling = [...new Set(claims.flatMap((claim) => claim.citations))].filter((id) => citations && !ids.has(id));
  const uncited = claims.flatMap(({ text, isLabel, citations: marks, links }) => [
    ...(isLabel || marks.some((id) => ids.has(id)) ? [] : [`This has no citation: ${excerpt(text)}`]),
    ...links
      .filter((link) => !slugs.includes(slugIn(link) ?? "") && !/^compliance:\/\/(?!documents\/)/.test(link))
      .map((link) => `The link ${excerpt(link)} leads to none of the documents.`),
  ]);
  const unfounded = claims.flatMap(({ text, figures }) => {
    const lacking = [...new Set(unsupported(figures, computed).map(({ written }) => written.replace(/\.$/, "")))];
    if (lacking.length === 0) return [];
    const which = `${lacking.slice(0, 10).join(", ")}${lacking.length > 10 ? " and others" : ""}`;
    return `Neither its quotations nor the computed facts have ${which}: ${excerpt(text)}`;
  });
  const unknown = dangling.map((id) => `The text marks the citation ${id}, and citations has none with that id.`);
  return [
    ...(citations ?? []).filter(({ found }) => !found).map(brokenCitation),
    ...listed("citation_broken", "blocking", unknown),
    ...listed("figure_unsupported", "warning", unfounded),
    ...listed("uncited", "warning", uncited),
  ];
}
