import type { ReactNode } from "react";

const PATHS = {
  check: "m5 12.5 4.5 4.5L19 7",
  cross: "M6 6l12 12M18 6 6 18",
  alert: "M12 3.5 2.5 20h19ZM12 10v4.5M12 17.2v.1",
  info: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18ZM12 11v5.5M12 7.8v.1",
  clock: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18ZM12 7v5l3.5 2",
  back: "m14.5 6-6 6 6 6",
  down: "M12 5v14M6 13l6 6 6-6",
  inbox: "M3 13l3-8h12l3 8v6H3ZM3 13h5l1.5 3h5l1.5-3h5",
  quote: "M4 5h16v11h-9l-4 4v-4H4Z",
  signature: "m6 10.5 4.2 4.2L18 5M6 19.5h12",
} as const;

export type IconName = keyof typeof PATHS;

/** Always beside words that say the same. */
export function Icon({ name }: { name: IconName }): ReactNode {
  return (
    <svg className="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
