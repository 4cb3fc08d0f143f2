import { QueryClientProvider, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { createRoot } from "react-dom/client";
import { api } from "./api/client.ts";
import { queries } from "./api/queries.ts";
import type { Me } from "./api/shapes.ts";
import { resumeDecision } from "./review/decide.ts";
import { Pages } from "./router.tsx";
import { SessionContext } from "./session/member.ts";
import { SIGN_OUT_PATH } from "./session/oauth.ts";
import { startSession } from "./session/start.ts";
import { signOut } from "./session/tokens.ts";
import { Button } from "./ui/button.tsx";
import { Splash } from "./ui/splash.tsx";
import { Loading } from "./ui/states.tsx";
import { Text } from "./ui/text.tsx";

const root = createRoot(document.getElementById("root") as HTMLElement);

function offerSignIn(title: string, message: string): void {
  document.title = `${title} · Countersign`;
  root.render(
    <Splash title={title}>
      <p>
        <Text>{message}</Text>
      </p>
      <Button kind="primary" autoFocus onClick={() => location.reload()}>
        Sign in
      </Button>
    </Splash>,
  );
}

async function leave(): Promise<void> {
  await signOut();
  offerSignIn("You are signed out", "Your password is needed to come back.");
  queries.clear();
}

function SignedIn({ initially }: { initially: Me }): ReactNode {
  const { data: me } = useQuery({
    queryKey: ["/me"],
    queryFn: () => api.call("GET /me"),
    initialData: initially,
    refetchOnMount: false,
  });
  return (
    <SessionContext value={{ me, leave }}>
      <Pages />
    </SessionContext>
  );
}

async function open(): Promise<void> {
  if (location.pathname === SIGN_OUT_PATH) {
    history.replaceState(null, "", "/");
    // Only a console at `localhost` sends people here. Off loopback, a link must not be able to sign anyone out.
    if (["127.0.0.1", "[::1]"].includes(location.hostname)) return leave();
  }
  root.render(<Loading>Signing you in…</Loading>);
  const start = await startSession();
  await resumeDecision(start);
  const { me } = start;
  if (location.pathname === "/") history.replaceState(null, "", `/t/${me.tenant.slug}`);
  root.render(
    <QueryClientProvider client={queries}>
      <SignedIn initially={me} />
    </QueryClientProvider>,
  );
}

// A page restored from the back-forward cache may be in mid-redirect or hold a revoked token, so reload it.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

open().catch((error: Error) => offerSignIn("You are not signed in", error.message));
