import type { ReactNode } from "react";
import { useChange } from "../api/queries.ts";
import { useIsOpen } from "../saving/drafts.ts";
import { Button } from "./button.tsx";
import { Form } from "./form.tsx";
import { Modal } from "./modal.tsx";
import { spellOut } from "./text.tsx";

export interface Opener {
  /** On the button that opens the dialog. */
  label: string;
  /** What it acts on, which tells one row's button from the next. */
  about?: string | undefined;
  /** What its draft is kept under, if the button's words can change while it is open. */
  formName?: string | undefined;
  title: string;
}

/** What a dialog gives to the form in it. */
export interface InDialog {
  name: string;
  onCancel(): void;
}

/** A button, and the dialog with a form that it opens. */
export function DialogButton({
  label,
  about,
  formName,
  title,
  children,
}: Opener & { children(form: InDialog): ReactNode }): ReactNode {
  const words = about ? `${label}: ${spellOut(about)}` : label;
  const name = formName ?? words;
  const [isOpen, setOpen] = useIsOpen(name);
  const close = (): void => setOpen(false);
  function onEscape(dialog: HTMLDialogElement): void {
    const cancel = dialog.querySelector<HTMLElement>("[data-cancel]");
    if (cancel) cancel.click();
    else close();
  }
  return (
    <>
      <Button aria-haspopup="dialog" aria-label={about && words} onClick={() => setOpen(true)}>
        {label}
      </Button>
      {isOpen && (
        <Modal title={title} onEscape={onEscape}>
          {children({ name, onCancel: close })}
        </Modal>
      )}
    </>
  );
}

interface Question<Answer> {
  submit: string;
  danger?: boolean;
  send(form: FormData): Promise<Answer>;
  /** Stays in the dialog until it is closed. Without it, success closes the dialog. */
  answer?(answer: Answer): ReactNode;
  children: ReactNode;
}

function Asking<Answer>({ send, answer, ...form }: Question<Answer> & InDialog): ReactNode {
  const change = useChange(send);
  if (!answer || !change.isSuccess)
    return <Form {...form} change={change} onDone={answer ? undefined : form.onCancel} />;
  return (
    <div className="stack">
      {answer(change.data)}
      <Button onClick={form.onCancel}>Done</Button>
    </div>
  );
}

/** A button that asks, in a modal dialog, before it changes anything. To change stored values, use `AskToEdit`. */
export function Ask<Answer>({ label, about, formName, title, ...question }: Opener & Question<Answer>): ReactNode {
  return (
    <DialogButton label={label} about={about} formName={formName} title={title}>
      {(form) => <Asking {...question} {...form} />}
    </DialogButton>
  );
}
