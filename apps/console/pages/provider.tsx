import { useParams } from "@tanstack/react-router";
import { lazy, type ReactNode, Suspense } from "react";
import { api } from "../api/client.ts";
import { useChange, useResource } from "../api/queries.ts";
import { HeldChange } from "../providers/change.tsx";
import { Commands } from "../providers/commands.tsx";
import { Explain } from "../providers/explain.tsx";
import { Failures } from "../providers/failures.tsx";
import { Health, HealthReport } from "../providers/health.tsx";
import { Service, StoredCredential } from "../providers/overview.tsx";
import { PagingCard } from "../providers/paging.tsx";
import { Protocol } from "../providers/protocol.tsx";
import { Sessions } from "../providers/sessions.tsx";
import { ADMINS, isAmong, useSession } from "../session/member.ts";
import { Button } from "../ui/button.tsx";
import { Ask } from "../ui/dialog.tsx";
import { Back, useGo } from "../ui/go.tsx";
import { Refused } from "../ui/outcome.tsx";
import { Page } from "../ui/page.tsx";
import { Loaded, Loading } from "../ui/states.tsx";

// Loaded lazily, because no other page needs a YAML parser.
const PolicyEditor = lazy(async () => ({ default: (await import("../providers/policy.tsx")).PolicyEditor }));

export function ProviderPage(): ReactNode {
  const { name } = useParams({ from: "/t/$tenant/providers/$name" });
  const editable = isAmong(useSession().me, ADMINS);
  const go = useGo();
  const query = useResource("GET /providers/:name", { params: { name } });
  const check = useChange(() => api.call("POST /providers/:name/check", { params: { name } }));
  const remove = (): Promise<void> =>
    api.call("DELETE /providers/:name", { params: { name } }).then(() => go("providers"));
  const actions = editable && query.data && (
    <>
      <Button busy={check.isPending} onClick={() => check.mutate()}>
        Check now
      </Button>
      <Ask label="Remove" title={`Remove ${name}?`} submit="Remove the provider" danger send={remove}>
        <p>Its commands go at once, with its policy, its credential and every member's connection.</p>
      </Ask>
    </>
  );
  return (
    <Page
      key={name}
      title={name}
      before={<Back to="providers">Providers</Back>}
      beside={query.isSuccess && <Health provider={query.data} />}
      actions={actions}
    >
      {check.error && <Refused error={check.error} />}
      <Loaded query={query} noun="the provider">
        {(provider) => (
          <>
            <div role="status">
              <HealthReport provider={provider} />
            </div>
            {provider.changeDigest && <HeldChange name={name} editable={editable} />}
            <div className="pair">
              <Service provider={provider} editable={editable} />
              <StoredCredential provider={provider} editable={editable} />
            </div>
            <Commands provider={provider} editable={editable} />
            <Failures provider={provider} editable={editable} />
            {provider.kind === "openapi" && <PagingCard provider={provider} editable={editable} />}
            {provider.kind === "mcp" && <Protocol provider={provider} editable={editable} />}
            {provider.kind === "mcp" && <Sessions provider={provider} editable={editable} />}
            <div className="pair">
              <Suspense fallback={<Loading>Loading the policy…</Loading>}>
                <PolicyEditor provider={provider} editable={editable} />
              </Suspense>
              <Explain provider={provider} />
            </div>
          </>
        )}
      </Loaded>
    </Page>
  );
}
