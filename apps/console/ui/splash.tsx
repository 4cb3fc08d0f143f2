import type { ReactNode } from "react";
import { Icon } from "./icon.tsx";

export function Brand(): ReactNode {
  return (
    <span className="brand">
      <Icon name="signature" />
      Countersign
    </span>
  );
}

/** The whole window, for when nobody is signed in. */
export function Splash({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <main className="splash">
      <Brand />
      <h1>{title}</h1>
      {children}
    </main>
  );
}
