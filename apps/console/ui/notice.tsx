import { type ReactNode, useEffect, useRef } from "react";
import type { Tone } from "./badge.tsx";
import { Icon, type IconName } from "./icon.tsx";

const ICONS: Record<Tone, IconName> = { neutral: "info", info: "info", good: "check", warning: "alert", bad: "alert" };

interface NoticeProps {
  tone: Tone;
  title: string;
  /** For the answer to something that the member did: it takes the focus, so it is seen and read out. */
  announce?: boolean;
  children?: ReactNode;
}

export function Notice({ tone, title, announce, children }: NoticeProps): ReactNode {
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (announce) box.current?.focus();
  }, [announce]);
  const role = tone === "bad" ? "alert" : "status";
  return (
    <div ref={box} className={`notice tone-${tone}`} {...(announce && { role, tabIndex: -1 })}>
      <Icon name={ICONS[tone]} />
      <div>
        <p className="notice-title">{title}</p>
        {children}
      </div>
    </div>
  );
}
