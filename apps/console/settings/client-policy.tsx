import type { ReactNode } from "react";
import type { SettingValue } from "#api";
import { api } from "../api/client.ts";
import { useResource } from "../api/queries.ts";
import { AskToEdit, type Edited, sourceAt } from "../saving/editor.tsx";
import { Card } from "../ui/card.tsx";
import { Lines } from "../ui/field.tsx";
import { linesIn } from "../ui/form.tsx";
import { Loaded } from "../ui/states.tsx";
import { Verbatim } from "../ui/text.tsx";

type Policy = SettingValue<"client-policy">;

const source = sourceAt("GET /client-policy");

const save = (policy: Policy, { headers }: Edited<Policy>): Promise<unknown> =>
  api.call("PUT /client-policy", { body: policy, headers });

function Allowed({ allowed }: Policy): ReactNode {
  if (!allowed) return <p>Any host may connect, once a member signs in and consents.</p>;
  return (
    <>
      <p>Only the console, the command line and the clients above may connect{allowed.length > 0 ? ", and:" : "."}</p>
      {allowed.length > 0 && <Verbatim>{allowed.join("\n")}</Verbatim>}
    </>
  );
}

export function ClientPolicy(): ReactNode {
  return (
    <Loaded query={useResource("GET /client-policy")} noun="the allowed hosts">
      {({ allowed }) => (
        <Card title="Which hosts may connect">
          <Allowed allowed={allowed} />
          <div className="actions">
            <AskToEdit
              label={allowed ? "Change the list" : "Limit hosts"}
              formName="allowed hosts"
              title="Limit which hosts may connect"
              submit="Save"
              source={source}
              save={(form, edited) => save({ allowed: linesIn(form, "allowed") }, edited)}
            >
              {(stored) => (
                <>
                  <Lines
                    label="Allowed hosts"
                    hint="One a line: a redirect origin such as https://claude.ai, a scheme such as cursor://, the word loopback for any program on a member's machine, or the URL of a client ID metadata document."
                    name="allowed"
                    defaultValue={stored.allowed?.join("\n")}
                  />
                  <p>Connected hosts that match no line are disconnected at once.</p>
                </>
              )}
            </AskToEdit>
            {allowed && (
              <AskToEdit
                label="Allow any host"
                title="Allow any host?"
                submit="Allow"
                source={source}
                save={(_form, edited) => save({ allowed: null }, edited)}
              >
                {() => <p>The list is dropped. A host still needs a member to sign in and consent.</p>}
              </AskToEdit>
            )}
          </div>
        </Card>
      )}
    </Loaded>
  );
}
