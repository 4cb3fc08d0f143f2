import type { ReactNode } from "react";
import { api } from "../api/client.ts";
import type { Run } from "../api/shapes.ts";
import { Ask } from "../ui/dialog.tsx";
import { useGo } from "../ui/go.tsx";

/** The ways in which its author can try a run again, once it has failed or was cancelled. */
export function Retry({ id, state }: Run): ReactNode {
  const go = useGo();
  async function retry(fromStart: boolean): Promise<void> {
    const { run_id } = await api.call("POST /commands/:name", {
      params: { name: "retry_motion_run" },
      body: { run_id: id, from_start: fromStart },
    });
    await go(`runs/${run_id}`);
  }
  if (state !== "failed" && state !== "cancelled") return null;
  return (
    <div className="actions">
      {state === "failed" && (
        <Ask label="Try again" title="Try the failed step again?" submit="Try again" send={() => retry(false)}>
          <p>The step that failed is run again, even if it is a write. Finished steps are not.</p>
        </Ask>
      )}
      <Ask label="Run from the start" title="Run it from the start?" submit="Run" danger send={() => retry(true)}>
        <p>A new run of the version that is on gets the same trigger. Writes that this run finished are made again.</p>
      </Ask>
    </div>
  );
}
