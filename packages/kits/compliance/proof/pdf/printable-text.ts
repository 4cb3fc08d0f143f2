/** Characters that would take no visible shape even where the font has them. */
const UNSEEN = /[\p{Cc}\p{Cf}\p{Co}\p{Cn}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/u;

/** All text passes through here, because pdfmake silently drops characters that its font lacks. */
export class PrintableText {
  /** How many characters were written as their code points. */
  spelled = 0;

  constructor(private readonly drawable: ReadonlySet<number>) {}

  of(text: string): string {
    return text.replaceAll("\t", "    ").replace(/[^\n -~]/gu, (character) => {
      const point = character.codePointAt(0) ?? 0;
      if (this.drawable.has(point) && !UNSEEN.test(character)) return character;
      this.spelled += 1;
      return `[U+${point.toString(16).toUpperCase().padStart(4, "0")}]`;
    });
  }
}
