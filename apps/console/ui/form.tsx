import {
  Fragment,
  type ReactNode,
  type SubmitEvent,
  type SyntheticEvent,
  useCallback,
  useEffect,
  useMemo,
  useRef,
  useState,
} from "react";
import { isRefusal } from "../api/error.ts";
import type { Change } from "../api/queries.ts";
import { Cancel } from "../saving/cancel.tsx";
import { useDraft, useShowing } from "../saving/drafts.ts";
import { faultsIn } from "../saving/faults.ts";
import { FormNotices, Restored } from "../saving/form-notices.tsx";
import { FormContext, type FormState } from "../saving/form-state.ts";
import { Button } from "./button.tsx";

export const textIn = (form: FormData, name: string): string => String(form.get(name) ?? "").trim();

/** The values of the boxes that are ticked. `Choice` is what the page gave them as values. */
export const listIn = <Choice extends string = string>(form: FormData, name: string): Choice[] =>
  form.getAll(name) as Choice[];

export const linesIn = (form: FormData, name: string): string[] =>
  textIn(form, name)
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);

export interface FormProps<Answer> {
  change: Change<Answer, FormData>;
  /** The words on the button. */
  submit: string;
  /** Tells the page's forms apart, if their buttons do not. */
  name?: string;
  /** For a form that the page shows for one thing at a time, such as a period. Each keeps its own text. */
  variant?: string;
  danger?: boolean | undefined;
  /** For a form that only asks a question: what is typed into it is not work to keep. */
  isQuery?: boolean;
  /** Set by `Editor`. */
  etag?: string | undefined;
  /** Said after a success, until the next keystroke or try. */
  saved?: string;
  onDone?: ((answer: Answer, form: HTMLFormElement) => void) | undefined;
  onCancel?(): void;
  /** Further buttons. */
  beside?: ReactNode;
  children: ReactNode;
}

function useFieldList(): Pick<FormState, "fields" | "register"> {
  const [fields, setFields] = useState<FormState["fields"]>({});
  const register = useCallback((field: string, paths: string[]) => {
    setFields((others) => ({ ...others, [field]: paths }));
    return () => setFields(({ [field]: _gone, ...others }) => others);
  }, []);
  return { fields, register };
}

/** Moves to the first thing that must be mended, and says whether there is one. */
function showFirst(form: HTMLFormElement | null, selector: string): boolean {
  const first = form?.querySelector<HTMLElement>(selector);
  first?.closest("details")?.setAttribute("open", "");
  first?.focus();
  return Boolean(first);
}

/** Fields that one change reads. What is typed into the named ones is kept until the server has it. */
export function Form<Answer>(props: FormProps<Answer>): ReactNode {
  const { change, submit, name = submit, danger, isQuery, etag, saved, onDone, onCancel, beside, children } = props;
  const draft = useDraft(name, props.variant);
  useShowing(draft);
  const [element, setElement] = useState<HTMLFormElement | null>(null);
  const [fresh, setFresh] = useState(0);
  const isSent = useRef(false);
  const { entries } = draft;
  const { error, isPending: isSending } = change;
  const faults = useMemo(() => faultsIn(error), [error]);
  const state: FormState = { ...useFieldList(), draft, entries, etag, isSending, faults, element };

  useEffect(() => {
    if (isQuery && draft.isUnsaved) draft.markSent();
  });
  useEffect(() => {
    if (error) showFirst(element, '.clash, [aria-invalid="true"], [data-invalid]');
  }, [error, element]);

  function startAfresh(): void {
    draft.discard();
    setFresh((times) => times + 1);
  }

  async function send(event: SubmitEvent<HTMLFormElement>): Promise<void> {
    event.preventDefault();
    const form = event.currentTarget;
    if (isSent.current || showFirst(form, ".clash")) return;
    isSent.current = true;
    try {
      const answer = await change.mutateAsync(new FormData(form));
      // An editor now has the stored values, which may differ from what was typed.
      if (etag === undefined) draft.markSent();
      else startAfresh();
      if (form.isConnected) onDone?.(answer, form);
    } catch (refusal) {
      if (isRefusal(refusal, "approval_required")) draft.markSent();
    } finally {
      isSent.current = false;
    }
  }

  // A refusal is about the text that was sent. With several faults it stays, as the list of what to mend.
  function forgetMended({ target }: SyntheticEvent): void {
    if (faults.length === 1 && (target as Element).ariaInvalid === "true") change.reset();
  }

  return (
    <form ref={setElement} className="form" onSubmit={send} onReset={startAfresh} onChange={forgetMended}>
      <FormContext value={state}>
        <Restored key={draft.key} draft={draft} onDiscard={startAfresh} />
        <Fragment key={fresh}>{children}</Fragment>
        <FormNotices state={state} error={error} saved={change.isSuccess ? saved : undefined} />
        <div className="actions">
          <Button type="submit" kind={danger ? "danger" : "primary"} busy={isSending}>
            {submit}
          </Button>
          {beside}
          {onCancel && <Cancel draft={draft} isSending={isSending} onCancel={onCancel} />}
          <span className="aside" aria-live="polite">
            {isSending && !isQuery && "Sent. Waiting for the answer…"}
          </span>
        </div>
      </FormContext>
    </form>
  );
}
