import { familyOf } from "./fonts.ts";

/** Characters that would take no visible shape even where a font has them. */
const UNSEEN = /[\p{Cc}\p{Cf}\p{Co}\p{Cn}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/u;

/** All text passes through here, because pdfmake silently drops characters that its font lacks. */
export class PrintableText {
  /** How many characters were written as their code points. */
  spelled = 0;

  of(text: string): string {
    return text.replaceAll("\t", "    ").replace(/[^\n -~]/gu, (character, at: number, whole: string) => {
      // Persian and Indian scripts spell with the joiners.
      const joins = /[\u200c\u200d]/.test(character) && /[\p{sc=Arab}\p{sc=Deva}]/u.test(whole.charAt(at - 1));
      if (joins || (!UNSEEN.test(character) && familyOf(character))) return character;
      this.spelled += 1;
      return `[U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0")}]`;
    });
  }
}
