export const WHITE = "ffffff";
export const BLACK = "000000";

/** The largest type that counts as too small to read. */
export const TINY_POINTS = 3;

const channels = (colour: string): number[] =>
  [-6, -4, -2].map((at) => Number.parseInt(colour.slice(at).slice(0, 2), 16));

/** Whether text cannot be told from its background. Each colour ends in six hex digits, or is unknown. */
export function blends(text: string, background: string): boolean {
  if (![text, background].every((colour) => /[0-9a-f]{6}$/i.test(colour))) return false;
  const behind = channels(background);
  return channels(text).every((value, index) => Math.abs(value - (behind[index] ?? 0)) <= 16);
}
