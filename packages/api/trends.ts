/** One count over the filings. A value is null where it could not be worked out. */
export interface Trend {
  title: string;
  points: { label: string; value: number | null }[];
}

export const NOT_WORKED_OUT = "not worked out";

const FENCE = "trend";
const BAR_CHARS = 20;
const POINT = new RegExp(`^(?<label>\\d{4}-Q\\d) (?:█* ?(?<value>\\d+)|${NOT_WORKED_OUT})$`);

/** A Markdown code block of bar charts, which reads as plain text and which the PDF and the console draw. */
export function writeTrends(trends: Trend[]): string {
  const charts = trends.map(({ title, points }) => {
    const most = Math.max(1, ...points.map(({ value }) => value ?? 0));
    const bar = (value: number): string => `${"█".repeat(Math.ceil((BAR_CHARS * value) / most))} ${value}`.trim();
    return [
      title,
      ...points.map(({ label, value }) => `${label} ${value === null ? NOT_WORKED_OUT : bar(value)}`),
    ].join("\n");
  });
  return `\`\`\`${FENCE}\n${charts.join("\n\n")}\n\`\`\``;
}

/** Undefined for any code block that `writeTrends` did not write. */
export function readTrends(info: string, content: string): Trend[] | undefined {
  if (info !== FENCE) return undefined;
  const trends: Trend[] = [];
  for (const chart of content.trim().split("\n\n")) {
    const [title = "", ...lines] = chart.split("\n");
    const matches = lines.map((line) => POINT.exec(line)?.groups).filter((groups) => groups !== undefined);
    if (lines.length === 0 || matches.length < lines.length) return undefined;
    trends.push({
      title,
      points: matches.map(({ label = "", value }) => ({ label, value: value ? Number(value) : null })),
    });
  }
  return trends;
}
