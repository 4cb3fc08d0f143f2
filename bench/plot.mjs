const [WIDTH, LABELS, ROW, TOP] = [1080, 660, 26, 56];
const [LEAST, MOST] = [0.25, 16];

/** How many times better than its target a figure is. Below 1, the target is missed. */
export const marginOf = ({ figure, least, most }) => (least ? figure / least : most / figure);

export const figureOf = ({ figure, unit }) => Number(figure.toPrecision(figure < 10 ? 2 : 3)) + unit;

export const targetOf = ({ least, most, unit }) => (least ? `at least ${least}${unit}` : `at most ${most}${unit}`);

/** An SVG with a bar for each score, from its target, on a logarithmic scale. */
export function plot(scores) {
  const x = (margin) => {
    const share = Math.log(Math.min(Math.max(margin, LEAST), MOST) / LEAST) / Math.log(MOST / LEAST);
    return Math.round(LABELS + share * (WIDTH - LABELS - 70));
  };
  const bottom = TOP + scores.length * ROW;
  const grid = [0.25, 0.5, 1, 2, 4, 8, 16].map(
    (margin) =>
      `<path d="M${x(margin)} ${TOP - 8}V${bottom}" stroke="${margin === 1 ? "#222" : "#ddd"}"/>` +
      `<text x="${x(margin)}" y="${TOP - 14}" text-anchor="middle">${margin === 1 ? "target" : `${margin}×`}</text>`,
  );
  const bars = scores.map((score, index) => {
    const [y, margin] = [TOP + index * ROW, marginOf(score)];
    const [left, right] = [x(1), x(margin)].sort((a, b) => a - b);
    return (
      `<text x="${LABELS - 16}" y="${y + 15}" text-anchor="end">${score.what}</text>` +
      `<rect x="${left}" y="${y + 3}" width="${right - left}" height="16" fill="${margin < 1 ? "#c2410c" : "#0f766e"}"/>` +
      `<text x="${right + 6}" y="${y + 15}">${figureOf(score)}${margin < 1 ? ", missed" : ""}</text>`
    );
  });
  const title = "Each figure against its target: further right is better";
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${bottom + 12}" font-family="sans-serif" font-size="12" fill="#222">`,
    `<title>${title}</title><rect width="100%" height="100%" fill="#fff"/>`,
    `<text x="12" y="22" font-size="14" font-weight="bold">${title}</text>`,
    ...grid,
    ...bars,
    "</svg>\n",
  ].join("\n");
}
