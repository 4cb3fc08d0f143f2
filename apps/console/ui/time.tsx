import { type ReactNode, useEffect, useState } from "react";

const MINUTE_MS = 60_000;

const moment = new Intl.DateTimeFormat(undefined, {
  year: "numeric",
  month: "short",
  day: "numeric",
  hour: "numeric",
  minute: "2-digit",
  timeZoneName: "short",
});

const day = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeZone: "UTC" });

export const count = (amount: number, unit: string): string => `${amount} ${unit}${amount === 1 ? "" : "s"}`;

/** Rounded down, so that nobody is promised time that they do not have. */
export function span(ms: number): string {
  const minutes = Math.floor(ms / MINUTE_MS);
  const hours = Math.floor(minutes / 60);
  if (hours >= 24) return count(Math.floor(hours / 24), "day") + (hours % 24 ? ` ${count(hours % 24, "hour")}` : "");
  if (hours >= 1) return count(hours, "hour") + (minutes % 60 ? ` ${count(minutes % 60, "minute")}` : "");
  return minutes >= 1 ? count(minutes, "minute") : "Under a minute";
}

export function Moment({ at }: { at: string }): ReactNode {
  return <time dateTime={at}>{moment.format(new Date(at))}</time>;
}

/** A date, which is the same in every time zone. */
export function Day({ on }: { on: string }): ReactNode {
  return <time dateTime={on}>{day.format(new Date(on))}</time>;
}

export function TimeLeft({ until }: { until: string }): ReactNode {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), MINUTE_MS / 2);
    return () => clearInterval(timer);
  }, []);
  const left = Date.parse(until) - now;
  return <time dateTime={until}>{left > 0 ? span(left) : "None"}</time>;
}
