import { type ReactNode, useId, useLayoutEffect, useRef } from "react";
import { Text } from "./text.tsx";

interface ModalProps {
  title: string;
  onEscape(dialog: HTMLDialogElement): void;
  children: ReactNode;
}

/** A dialog that is open for as long as it is rendered. Only its owner closes it. */
export function Modal({ title, onEscape, children }: ModalProps): ReactNode {
  const id = useId();
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    // Closing gives the focus back to the button that opened it.
    return () => element?.close();
  }, []);
  return (
    <dialog
      ref={dialog}
      aria-labelledby={id}
      onCancel={(event) => {
        if (event.target !== event.currentTarget) return;
        event.preventDefault();
        onEscape(event.currentTarget);
      }}
      // A browser lets a page refuse Escape only once in a row.
      onClose={() => dialog.current?.showModal()}
    >
      <h2 id={id}>
        <Text>{title}</Text>
      </h2>
      {children}
    </dialog>
  );
}
