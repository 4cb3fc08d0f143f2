import { useIsFetching } from "@tanstack/react-query";
import { type ShouldBlockFn, useBlocker } from "@tanstack/react-router";
import { type ReactNode, useEffect, useState } from "react";
import { interruptedAt } from "../api/client.ts";
import { isLeaving } from "../session/leave.ts";
import { Button } from "../ui/button.tsx";
import { Modal } from "../ui/modal.tsx";
import { Notice } from "../ui/notice.tsx";
import { unsavedOnScreen, useStrandedDrafts } from "./drafts.ts";
import { UnsavedText } from "./unsaved.tsx";

/** Time for a form's own code to load, once its data has. */
const SETTLE_MS = 1_000;

const hasUnsaved = (): boolean => !isLeaving() && unsavedOnScreen().length > 0;
const leavesUnsaved: ShouldBlockFn = ({ current, next }) => current.pathname !== next.pathname && hasUnsaved();

function BeforeLeaving(): ReactNode {
  const { status, proceed, reset } = useBlocker({
    shouldBlockFn: leavesUnsaved,
    enableBeforeUnload: hasUnsaved,
    withResolver: true,
  });
  if (status !== "blocked") return null;
  function discard(): void {
    for (const draft of unsavedOnScreen()) draft.discard();
    proceed?.();
  }
  return (
    <Modal title="Leave without saving?" onEscape={reset}>
      <div className="stack">
        <p>If you keep what you typed, it is here when you come back in this tab. A secret is never kept.</p>
        <div className="actions">
          <Button kind="primary" onClick={reset}>
            Stay
          </Button>
          <Button onClick={proceed}>Keep it and leave</Button>
          <Button kind="danger" onClick={discard}>
            Discard and leave
          </Button>
        </div>
      </div>
    </Modal>
  );
}

function Interrupted(): ReactNode {
  const [wasHere] = useState(() => interruptedAt.read() === location.pathname);
  const [isOver, setOver] = useState(false);
  useEffect(() => {
    interruptedAt.clear();
    const end = (): void => setOver(true);
    addEventListener("submit", end);
    return () => removeEventListener("submit", end);
  }, []);
  if (!wasHere || isOver) return null;
  return (
    <Notice tone="warning" title="Your sign-in had ended">
      <p>You are signed in again. To make your change, press its button once more.</p>
    </Notice>
  );
}

function Stranded(): ReactNode {
  const drafts = useStrandedDrafts();
  const isLoading = useIsFetching({ predicate: ({ state }) => state.data === undefined }) > 0;
  const [isSettled, setSettled] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(!isLoading), isLoading ? 0 : SETTLE_MS);
    return () => clearTimeout(timer);
  }, [isLoading]);
  return (
    isSettled &&
    drafts.map((draft) => (
      <UnsavedText key={draft.key} entries={draft.entries} variant={draft.variant} onDiscard={() => draft.discard()} />
    ))
  );
}

/** What every page does so that no typed work is lost unseen. */
export function PageGuard(): ReactNode {
  return (
    <>
      <Interrupted />
      <Stranded />
      <BeforeLeaving />
    </>
  );
}
