import type { ReactNode } from "react";
import { NOT_WORKED_OUT, type Trend } from "#api";

function Chart({ title, points }: Trend): ReactNode {
  const most = Math.max(1, ...points.map(({ value }) => value ?? 0));
  return (
    <figure>
      <figcaption>{title}</figcaption>
      {points.map(({ label, value }) => (
        <div key={label}>
          <span>{label}</span>
          {value !== null && (
            <svg aria-hidden="true" viewBox="0 0 100 10" preserveAspectRatio="none">
              <rect width={Math.max(1, (100 * value) / most)} height="10" />
            </svg>
          )}
          <span>{value ?? NOT_WORKED_OUT}</span>
        </div>
      ))}
    </figure>
  );
}

/** Small bar charts of a register's counts over the filings. */
export function Trends({ trends }: { trends: Trend[] }): ReactNode {
  return (
    <div className="trends">
      {trends.map((trend) => (
        <Chart key={trend.title} {...trend} />
      ))}
    </div>
  );
}
