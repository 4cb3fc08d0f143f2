const ROMAN = Object.entries({
  M: 1000,
  CM: 900,
  D: 500,
  CD: 400,
  C: 100,
  XC: 90,
  L: 50,
  XL: 40,
  X: 10,
  IX: 9,
  V: 5,
  IV: 4,
  I: 1,
});
const LATIN = "abcdefghijklmnopqrstuvwxyz";
const GREEK = "αβγδεζηθικλμνξοπρστυφχψω";
const RUSSIAN = "абвгдежзиклмнопрстуфхцчшщыэюя";
const HAN = "〇一二三四五六七八九";
const SMALL =
  "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen".split(
    " ",
  );
const TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split(" ");
const IRREGULAR: Record<string, string> = {
  one: "first",
  two: "second",
  three: "third",
  five: "fifth",
  eight: "eighth",
  nine: "ninth",
  twelve: "twelfth",
};

function roman(number: number): string {
  let rest = number;
  return ROMAN.map(([letters, value]) => {
    const times = Math.floor(rest / value);
    rest %= value;
    return letters.repeat(times);
  }).join("");
}

/** Word goes on from z with aa, bb. */
const repeated = (alphabet: string, number: number): string =>
  alphabet.charAt((number - 1) % alphabet.length).repeat(Math.ceil(number / alphabet.length));

/** CSS goes on from z with aa, ab. */
const alphabetic = (alphabet: string, number: number): string =>
  number < 1
    ? ""
    : alphabetic(alphabet, Math.floor((number - 1) / alphabet.length)) +
      alphabet.charAt((number - 1) % alphabet.length);

function inWords(number: number): string {
  if (number < 20) return SMALL[number] ?? "";
  if (number < 100) return `${TENS[Math.floor(number / 10) - 2]}${number % 10 ? `-${SMALL[number % 10]}` : ""}`;
  const [size, name] = number < 1000 ? [100, "hundred"] : [1000, "thousand"];
  return `${inWords(Math.floor(number / size))} ${name}${number % size ? ` ${inWords(number % size)}` : ""}`;
}

const capitalised = (words: string): string => words.charAt(0).toUpperCase() + words.slice(1);
const digits = (set: string, number: number): string =>
  String(number).replace(/\d/g, (digit) => set.charAt(Number(digit)));
const enclosed =
  (first: number) =>
  (number: number): string =>
    number > 20 ? String(number) : String.fromCodePoint(first + number - 1);

function counting(number: number): string {
  if (number > 99) return digits(HAN, number);
  const tens = Math.floor(number / 10);
  return `${tens > 1 ? HAN[tens] : ""}${tens ? "十" : ""}${number % 10 ? HAN[number % 10] : ""}`;
}

/** By Word's names (ECMA-376 §17.18.59), and by those of CSS where Word has no equal. */
const FORMATS = new Map<string, (number: number) => string>(
  Object.entries({
    decimal: String,
    decimalHalfWidth: String,
    decimalZero: (number) => String(number).padStart(2, "0"),
    decimalFullWidth: (number) => digits("０１２３４５６７８９", number),
    decimalEnclosedCircle: enclosed(0x2460),
    decimalEnclosedCircleChinese: enclosed(0x2460),
    decimalEnclosedParen: enclosed(0x2474),
    decimalEnclosedFullstop: enclosed(0x2488),
    numberInDash: (number) => `- ${number} -`,
    hex: (number) => number.toString(16).toUpperCase(),
    upperRoman: roman,
    lowerRoman: (number) => roman(number).toLowerCase(),
    lowerLetter: (number) => repeated(LATIN, number),
    upperLetter: (number) => repeated(LATIN, number).toUpperCase(),
    russianLower: (number) => repeated(RUSSIAN, number),
    russianUpper: (number) => repeated(RUSSIAN, number).toUpperCase(),
    chicago: (number) => repeated("*†‡§", number),
    ordinal: (number) =>
      `${number}${(Math.floor(number / 10) % 10 !== 1 && ["", "st", "nd", "rd"][number % 10]) || "th"}`,
    cardinalText: (number) => capitalised(inWords(number)),
    ordinalText: (number) =>
      capitalised(inWords(number).replace(/[a-z]+$/, (last) => IRREGULAR[last] ?? `${last.replace(/y$/, "ie")}th`)),
    ideographDigital: (number) => digits(HAN, number),
    chineseCounting: counting,
    chineseCountingThousand: counting,
    japaneseCounting: counting,
    taiwaneseCountingThousand: counting,
    "lower-alpha": (number) => alphabetic(LATIN, number),
    "upper-alpha": (number) => alphabetic(LATIN, number).toUpperCase(),
    "lower-greek": (number) => alphabetic(GREEK, number),
  } satisfies Record<string, (number: number) => string>),
);

/** A list item's number in a format, or `undefined` if the format is not known. */
export function formatNumber(number: number, format: string): string | undefined {
  const write = FORMATS.get(format);
  if (number === 0 && format === "decimalZero") return "00";
  return write && (number >= 1 && number <= 32_767 ? write(number) : String(number));
}
