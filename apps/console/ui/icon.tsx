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
  upload: "M12 16V4M7 9l5-5 5 5M4 16v4h16v-4",
  download: "M12 4v12M7 11l5 5 5-5M4 16v4h16v-4",
  file: "M6 3h8l4 4v14H6ZM14 3v4h4M9 13h6M9 17h6",
  copy: "M9 9h11v11H9ZM5 15H4V4h11v1",
  key: "M8 11a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9ZM11.3 12.3 20 3.5M16.5 7l3 3",
  plus: "M12 5v14M5 12h14",
  signature: "m6 10.5 4.2 4.2L18 5M6 19.5h12",
} as const;

export type IconName = keyof typeof PATHS;

/** Hidden from screen readers, because it always stands beside words that say the same. */
export function Icon({ name }: { name: IconName }): ReactNode {
  return (
    <svg className="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
