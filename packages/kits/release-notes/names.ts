import { z } from "zod";
import { MAX_LABEL_CHARS } from "#core";

/** GitHub ignores case in repository names, so they are normalised: a change of case must not evade a policy rule. */
export const repo = z
  .string()
  .trim()
  .regex(/^[\w-]{1,39}\/[\w.-]{1,100}$/, "must be owner/name, such as octocat/hello-world")
  .refine((name) => !/\/\.\.?$/.test(name), "is not a repository's name")
  .toLowerCase();

// git-check-ref-format(1). No such name holds a segment that a URL would drop.
const NOT_A_REF = /[\p{Cc}\p{Cs}\p{Bidi_Control}\s~^:?*[\\]|\.\.|@\{|\/\/|^[/.]|\/\.|[/.]$|\.lock(\/|$)|^@?$/u;

export const ref = z
  .string()
  .trim()
  .max(MAX_LABEL_CHARS)
  .refine((name) => !NOT_A_REF.test(name), "is not the name of a branch or tag");

const MOMENT = z.union([z.iso.date(), z.iso.datetime({ offset: true })]);

export const isMoment = (text: string): boolean => MOMENT.safeParse(text).success;

export const since = z
  .string()
  .trim()
  .max(MAX_LABEL_CHARS)
  .refine(
    (text) => (/^\d{4}-\d\d-\d\d(T|$)/.test(text) ? isMoment(text) : !NOT_A_REF.test(text)),
    "must be a date such as 2026-07-01, a time such as 2026-07-01T09:00:00Z, or a tag",
  );
