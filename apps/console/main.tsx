import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { queries } from "./api/queries.ts";
import { resumeDecision } from "./review/decide.ts";
import { Pages } from "./router.tsx";
import { SessionContext } from "./session/member.ts";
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

async function open(): Promise<void> {
  root.render(<Loading>Signing you in…</Loading>);
  const start = await startSession();
  await resumeDecision(start);
  const { me } = start;
  if (location.pathname === "/") history.replaceState(null, "", `/t/${me.tenant.slug}`);
  root.render(
    <SessionContext value={{ me, leave }}>
      <QueryClientProvider client={queries}>
        <Pages />
      </QueryClientProvider>
    </SessionContext>,
  );
}

// A page that the Back button thaws would still be waiting to leave, and might hold a token that has been given up.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

open().catch((error: Error) => offerSignIn("You are not signed in", error.message));
