import type { ReactNode } from "react";
import type { HostUse, PromptUse } from "#api";
import { Day } from "../ui/time.tsx";
import { MEASURES } from "./measures.ts";

const DAY_MS = 86_400_000;
const HEIGHT = 100;

/** A row for each measure, on its own scale: a host may list a thousand times for each pick. */
export function Chart({ days, use: { from, to, changes } }: { days: HostUse["days"]; use: PromptUse }): ReactNode {
  const place = (day: string): number => (Date.parse(day) - Date.parse(from)) / DAY_MS;
  const changed = [...new Set(changes.map(({ day }) => day))];
  return (
    <div className="chart">
      {MEASURES.map(({ key, label }) => {
        const most = Math.max(0, ...days.map((counts) => counts[key]));
        const scale = most > 0 ? `up to ${most.toLocaleString()} a day` : "none";
        return (
          <div key={key} className={`chart-row ${key}`}>
            <p>
              {label} <span className="aside">{scale}</span>
            </p>
            <svg
              viewBox={`0 0 ${place(to) + 1} ${HEIGHT}`}
              preserveAspectRatio="none"
              role="img"
              aria-label={`${label}, by day: ${scale}`}
            >
              {days.map(({ day, [key]: amount }) => {
                const height = amount && Math.max(4, (0.9 * HEIGHT * amount) / most);
                return (
                  <g key={day}>
                    <title>{`${day}: ${amount}`}</title>
                    <rect className="active" x={place(day)} width={1} height={HEIGHT} />
                    <rect className="bar" x={place(day) + 0.15} y={HEIGHT - height} width={0.7} height={height} />
                  </g>
                );
              })}
              {changed.map((day) => (
                <line key={day} x1={place(day)} x2={place(day)} y2={HEIGHT} />
              ))}
            </svg>
          </div>
        );
      })}
      <p className="chart-days aside">
        <Day on={from} />
        <Day on={to} />
      </p>
      <p className="chart-key aside">
        <span className="active">The host was active</span>
        <span className="changed">A title or description changed</span>
      </p>
    </div>
  );
}
