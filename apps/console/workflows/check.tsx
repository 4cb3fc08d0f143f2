import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { type ReactNode, useEffect, useState } from "react";
import type { Output, Workflow } from "#api";
import { apiWith } from "../api/client.ts";
import { faultInWords, faultsIn } from "../saving/faults.ts";
import { currentToken } from "../session/tokens.ts";
import { Notice } from "../ui/notice.tsx";
import { Text } from "../ui/text.tsx";
import { count } from "../ui/time.tsx";

const PAUSE_MS = 400;

type Checked = Output<"POST /workflows/:name/check">;

function useOnceStill(value: string): string {
  const [still, setStill] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setStill(value), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [value]);
  return still;
}

/** Uses the current token only, so that typing never redirects the writer to sign in. */
function check(name: string, workflow: Workflow): Promise<Checked> {
  const token = currentToken();
  if (!token) throw new Error("Your sign-in has ended. Saving signs you in again, and keeps what you wrote.");
  return apiWith(token).call("POST /workflows/:name/check", { params: { name }, body: workflow });
}

function Verdict({ tokens, problems }: Checked): ReactNode {
  if (problems.length === 0) return <Notice tone="good" title={`It passes the check, at ${count(tokens, "token")}`} />;
  return (
    <Notice tone="warning" title={`It cannot be saved like this (${count(tokens, "token")})`}>
      {problems.map((problem) => (
        <p key={problem}>
          <Text>{problem}</Text>
        </p>
      ))}
    </Notice>
  );
}

/** Runs the check that saving would make, whenever the writer pauses. */
export function LiveCheck({ name, workflow }: { name: string; workflow: Workflow }): ReactNode {
  const still = useOnceStill(JSON.stringify([name, workflow]));
  const asked: [string, Workflow] = JSON.parse(still);
  const [named, { title, description, text }] = asked;
  const ready = [named, title, description, text].every((part) => part.trim() !== "");
  const { data, error } = useQuery({
    queryKey: ["workflow check", still],
    queryFn: () => check(...asked),
    enabled: ready,
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  return (
    <div aria-live="polite">
      {!ready && (
        <p className="aside">
          It is checked as you write, once it has a title, a name, a description and instructions.
        </p>
      )}
      {ready && error && (
        <Notice tone="warning" title="It cannot be checked yet">
          <p>
            <Text>
              {faultsIn(error)
                .map((fault) => faultInWords(fault, ""))
                .join(" ") || error.message}
            </Text>
          </p>
        </Notice>
      )}
      {ready && !error && data && <Verdict {...data} />}
    </div>
  );
}
