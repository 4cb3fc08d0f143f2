import { type ReactNode, useEffect, useId, useRef, useState } from "react";

/** A button that shows a list of links: the disclosure navigation of the ARIA Authoring Practices. */
export function Menu({ label, children }: { label: ReactNode; children: ReactNode }): ReactNode {
  const [open, setOpen] = useState(false);
  const id = useId();
  const menu = useRef<HTMLLIElement>(null);
  const toggle = useRef<HTMLButtonElement>(null);

  useEffect(() => {
    if (!open) return;
    const listening = new AbortController();
    const { signal } = listening;
    const closeIfOutside = ({ target }: Event): void => {
      if (!menu.current?.contains(target as Node)) setOpen(false);
    };
    const closeOnEscape = ({ key }: KeyboardEvent): void => {
      if (key !== "Escape") return;
      setOpen(false);
      toggle.current?.focus();
    };
    document.addEventListener("pointerdown", closeIfOutside, { signal });
    document.addEventListener("focusin", closeIfOutside, { signal });
    document.addEventListener("keydown", closeOnEscape, { signal });
    menu.current?.querySelector("ul")?.addEventListener("click", () => setOpen(false), { signal });
    return () => listening.abort();
  }, [open]);

  return (
    <li ref={menu} className="menu">
      <button ref={toggle} type="button" aria-expanded={open} aria-controls={id} onClick={() => setOpen(!open)}>
        {label}
      </button>
      <ul id={id} hidden={!open}>
        {children}
      </ul>
    </li>
  );
}
