import type { ComponentProps, ReactNode } from "react";
import { Icon, type IconName } from "./icon.tsx";

interface ButtonProps extends Omit<ComponentProps<"button">, "className"> {
  kind?: "primary" | "plain" | "danger" | "quiet";
  icon?: IconName;
  /** Ignores presses and, unlike `disabled`, keeps the keyboard's focus. A button that can be busy takes a double click as one. */
  busy?: boolean;
}

export function Button({ kind = "plain", icon, busy, onClick, children, ...rest }: ButtonProps): ReactNode {
  return (
    <button
      type="button"
      className={`button ${kind}`}
      aria-disabled={busy || undefined}
      onClick={(event) => (busy || (busy === false && event.detail > 1) ? event.preventDefault() : onClick?.(event))}
      {...rest}
    >
      {icon && <Icon name={icon} />}
      {children}
    </button>
  );
}
