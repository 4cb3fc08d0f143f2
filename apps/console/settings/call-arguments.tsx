import type { ReactNode } from "react";
import { api } from "../api/client.ts";
import { useResource } from "../api/queries.ts";
import { AskToEdit, sourceAt } from "../saving/editor.tsx";
import { Card } from "../ui/card.tsx";
import { Check, Lines } from "../ui/field.tsx";
import { linesIn } from "../ui/form.tsx";
import { Loaded } from "../ui/states.tsx";
import { Verbatim } from "../ui/text.tsx";

export function CallArguments(): ReactNode {
  return (
    <Loaded query={useResource("GET /call-arguments")} noun="the setting">
      {({ keep, blank }) => (
        <Card title="Arguments of calls">
          <p>
            {keep
              ? `Arguments of calls to providers are kept. Secrets and fields that a policy hides are blanked${blank.length > 0 ? ", and so are:" : "."}`
              : "Arguments are not kept."}
          </p>
          {keep && blank.length > 0 && <Verbatim>{blank.join("\n")}</Verbatim>}
          <div className="actions">
            <AskToEdit
              label="Change what is kept"
              title="Arguments of calls"
              submit="Save"
              source={sourceAt("GET /call-arguments")}
              save={(form, { headers }) =>
                api.call("PUT /call-arguments", {
                  body: { keep: form.has("keep"), blank: linesIn(form, "blank") },
                  headers,
                })
              }
            >
              {(stored) => (
                <>
                  <Check
                    label="Keep the arguments of calls to providers"
                    hint="Auditors, admins and the SIEM see them. What was kept stays as long as its record."
                    name="keep"
                    defaultChecked={stored.keep}
                  />
                  <Lines
                    label="Fields to blank"
                    hint="One name a line. It matches at any depth, in any letter case."
                    name="blank"
                    defaultValue={stored.blank.join("\n")}
                  />
                </>
              )}
            </AskToEdit>
          </div>
        </Card>
      )}
    </Loaded>
  );
}
