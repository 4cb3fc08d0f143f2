import { type ReactNode, useEffect, useId, useRef, useState } from "react";
import { useChange } from "../api/queries.ts";
import { Button } from "./button.tsx";
import { Form } from "./form.tsx";
import { spellOut, Text } from "./text.tsx";

interface AskProps<Answer> {
  /** On the button that opens the dialog. */
  label: string;
  /** What it acts on, which tells one row's button from the next. */
  about?: string;
  title: string;
  submit: string;
  danger?: boolean;
  send(form: FormData): Promise<Answer>;
  /** Stays in the dialog until it is closed. Without it, success closes the dialog. */
  answer?(answer: Answer): ReactNode;
  children: ReactNode;
}

function Dialog<Answer>({
  title,
  submit,
  danger,
  send,
  answer,
  onClose,
  children,
}: AskProps<Answer> & { onClose(): void }): ReactNode {
  const id = useId();
  const dialog = useRef<HTMLDialogElement>(null);
  const change = useChange(send);
  const close = (): void => dialog.current?.close();
  useEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} aria-labelledby={id} onClose={onClose}>
      <h2 id={id}>
        <Text>{title}</Text>
      </h2>
      {answer && change.isSuccess ? (
        <div className="stack">
          {answer(change.data)}
          <Button onClick={close}>Done</Button>
        </div>
      ) : (
        <Form
          change={change}
          submit={submit}
          danger={danger}
          onDone={answer ? undefined : close}
          beside={<Button onClick={close}>Cancel</Button>}
        >
          {children}
        </Form>
      )}
    </dialog>
  );
}

/** A button that asks, in a modal dialog, before it changes anything. */
export function Ask<Answer>(props: AskProps<Answer>): ReactNode {
  const [open, setOpen] = useState(false);
  const { label, about } = props;
  return (
    <>
      <Button aria-haspopup="dialog" aria-label={about && `${label}: ${spellOut(about)}`} onClick={() => setOpen(true)}>
        {label}
      </Button>
      {open && <Dialog {...props} onClose={() => setOpen(false)} />}
    </>
  );
}
