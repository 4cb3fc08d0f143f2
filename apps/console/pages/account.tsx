import type { ReactNode } from "react";
import { Connections } from "../account/connections.tsx";
import { Grants } from "../account/grants.tsx";
import { Passkeys } from "../account/passkeys.tsx";
import { isAmong, useSession } from "../session/member.ts";
import { Fact } from "../ui/card.tsx";
import { Page } from "../ui/page.tsx";
import { Text } from "../ui/text.tsx";

export function AccountPage(): ReactNode {
  const { me } = useSession();
  const facts = { Name: me.name, Email: me.email, Organisation: me.tenant.name, Roles: me.roles.join(", ") };
  return (
    <Page title="Account">
      <dl className="card summary">
        {Object.entries(facts).map(([name, value]) => (
          <Fact key={name} name={name}>
            <Text>{value}</Text>
          </Fact>
        ))}
      </dl>
      {(isAmong(me, ["reviewer", "author"]) || me.passkey) && <Passkeys />}
      <Grants whose="mine" />
      <Connections />
    </Page>
  );
}
