import type { ReactNode } from "react";
import { api } from "../api/client.ts";
import type { Motion } from "../api/shapes.ts";
import { FieldError } from "../saving/faults.ts";
import { ADMINS, AUTHORS, isAmong, useSession } from "../session/member.ts";
import { Ask } from "../ui/dialog.tsx";
import { Lines } from "../ui/field.tsx";
import { textIn } from "../ui/form.tsx";
import { Go, useGo } from "../ui/go.tsx";

function inputIn(form: FormData): unknown {
  try {
    return JSON.parse(textIn(form, "input") || "{}");
  } catch (error) {
    throw new FieldError("input", `This is not JSON. ${(error as Error).message}`);
  }
}

export function Switches({ name, state, author, activeVersion }: Motion): ReactNode {
  const { me } = useSession();
  const go = useGo();
  const isOwn = author.id === me.id;
  async function run(form: FormData): Promise<void> {
    const { run_id } = await api.call("POST /commands/:name", {
      params: { name: "run_motion" },
      body: { name, input: inputIn(form) },
    });
    await go(`runs/${run_id}`);
  }
  return (
    <>
      {isOwn && state === "on" && (
        <Ask label="Run now" title={`Run version ${activeVersion} now?`} submit="Run" send={run}>
          <Lines
            label="Input"
            hint="Optional: a JSON object, which the motion reads as trigger.input."
            name="input"
            className="code"
          />
        </Ask>
      )}
      {state !== "off" && (isOwn || isAmong(me, ADMINS)) && (
        <Ask
          label="Turn off"
          title={`Turn off ${name}?`}
          submit="Turn off"
          danger
          send={() => api.call("POST /commands/:name", { params: { name: "disable_motion" }, body: { name } })}
        >
          <p>Its runs are cancelled, and their requests become void. Turning it on again needs a new approval.</p>
        </Ask>
      )}
      {!isOwn && isAmong(me, AUTHORS) && (
        <Ask
          label="Take over"
          title={`Take over ${name}?`}
          submit="Commit as mine"
          send={() => api.call("POST /commands/:name", { params: { name: "take_over_motion" }, body: { name } })}
        >
          <p>
            It is checked as you, and committed unchanged as a version of yours. Then ask to turn that version on. Once
            a reviewer approves, it runs as you, and a poll goes on where it stopped.
          </p>
        </Ask>
      )}
      {isAmong(me, AUTHORS) && (
        <Go to={`motions/${name}/edit`} className="button plain">
          Edit
        </Go>
      )}
    </>
  );
}
