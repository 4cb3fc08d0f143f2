import { Cron } from "croner";
import type { Definition } from "./definition.ts";

interface Schedule {
  cron: string;
  timeZone: string;
}

const DAY_MS = 86_400_000;

/** What a zone's clocks show at an instant, as if that were UTC. */
function wallTime(instant: number, timeZone: string): number {
  const shown = new Date(instant).toLocaleString("sv-SE", { timeZone });
  return Date.parse(`${shown.replace(" ", "T")}Z`);
}

/** The instant of a wall-clock time. A repeated time is its first occurrence; a skipped one moves by the jump. */
function instantOf(wall: number, timeZone: string): number {
  const [before, after] = [wall - DAY_MS, wall + DAY_MS].map((near) => wall - (wallTime(near, timeZone) - near)) as [
    number,
    number,
  ];
  return wallTime(before, timeZone) !== wall && wallTime(after, timeZone) === wall ? after : before;
}

/** The pattern is walked on the wall clock, so each time that it names fires once whatever daylight saving does. */
export function nextFiring({ cron, timeZone }: Schedule, after: Date): Date | undefined {
  const pattern = new Cron(cron, { utcOffset: 0, mode: "5-part" });
  let earliest: number | undefined;
  // A skipped time can fire after later wall-clock times, so near a clock change the search covers both sides.
  const margin = 3 * 3_600_000;
  const now = wallTime(after.getTime(), timeZone);
  const isNearChange =
    wallTime(after.getTime() - margin, timeZone) !== now - margin ||
    wallTime(after.getTime() + margin, timeZone) !== now + margin;
  for (let wall = pattern.nextRun(new Date(now - (isNearChange ? margin : 0))); wall; wall = pattern.nextRun(wall)) {
    const instant = instantOf(wall.getTime(), timeZone);
    if (instant > after.getTime()) earliest = Math.min(instant, earliest ?? instant);
    if (earliest !== undefined && (!isNearChange || wall.getTime() > now + margin)) break;
  }
  return earliest === undefined ? undefined : new Date(earliest);
}

export function scheduleProblem(schedule: Schedule): string | undefined {
  try {
    wallTime(0, schedule.timeZone);
  } catch {
    return "timeZone is not a zone's name, such as Europe/London";
  }
  try {
    if (schedule.cron.includes(":")) throw new Error("it is a date");
    return nextFiring(schedule, new Date()) ? undefined : "cron names no time that will come";
  } catch (error) {
    return `cron must be five fields, such as "0 7 * * 1-5": ${(error as Error).message.replace("CronPattern: ", "")}`;
  }
}

/** What expressions read as `run`. Dates are those of the schedule's zone, or of UTC. */
export function runFactsOf({ trigger }: Definition, id: string, now: Date): Record<string, string> {
  const timeZone = typeof trigger === "object" && "schedule" in trigger ? trigger.schedule.timeZone : "UTC";
  const wall = new Date(wallTime(now.getTime(), timeZone));
  const quarters = wall.getUTCFullYear() * 4 + Math.floor(wall.getUTCMonth() / 3);
  const spell = (count: number): string => `${Math.floor(count / 4)}-Q${(count % 4) + 1}`;
  return {
    id,
    now: now.toISOString(),
    today: wall.toISOString().slice(0, 10),
    quarter: spell(quarters),
    lastQuarter: spell(quarters - 1),
  };
}
