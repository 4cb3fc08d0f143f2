import { QueryClientProvider } from "@tanstack/react-query";
import { flushSync } from "react-dom";
import { createRoot } from "react-dom/client";
import { queries } from "./api/queries.ts";
import { resumeDecision } from "./review/decide.ts";
import { Pages } from "./router.tsx";
import { SIGN_OUT_PATH } from "./session/oauth.ts";
import { SignedIn } from "./session/signed-in.tsx";
import { signedOut } from "./session/signed-out.ts";
import { startSession } from "./session/start.ts";
import { signOut } from "./session/tokens.ts";
import { Button } from "./ui/button.tsx";
import { Splash } from "./ui/splash.tsx";
import { Loading } from "./ui/states.tsx";
import { Text } from "./ui/text.tsx";

const root = createRoot(document.getElementById("root") as HTMLElement);

/** Replaces the console with a message, and a button that loads it again. */
function stopAt(title: string, message: string, button: string): void {
  flushSync(() =>
    root.render(
      <Splash title={title}>
        <p>
          <Text>{message}</Text>
        </p>
        <Button kind="primary" autoFocus onClick={() => location.reload()}>
          {button}
        </Button>
      </Splash>,
    ),
  );
  document.title = `${title} · Countersign`;
}

async function open(): Promise<void> {
  if (location.pathname === SIGN_OUT_PATH) {
    // Only a console at `localhost` sends people here. Off loopback, a link must not be able to sign anyone out.
    if (["127.0.0.1", "[::1]"].includes(location.hostname)) {
      return signOut().then(
        () => history.replaceState(null, "", "/"),
        () => stopAt("You may still be signed in", "Check your connection, then sign out again.", "Sign out"),
      );
    }
    history.replaceState(null, "", "/");
  }
  root.render(<Loading>Signing you in…</Loading>);
  const start = await startSession();
  await resumeDecision(start);
  if (signedOut.aborted) return;
  const { me } = start;
  if (location.pathname === "/") history.replaceState(null, "", `/t/${me.tenant.slug}`);
  root.render(
    <QueryClientProvider client={queries}>
      <SignedIn initially={me}>
        <Pages />
      </SignedIn>
    </QueryClientProvider>,
  );
}

signedOut.addEventListener("abort", () => {
  stopAt("You are signed out", "This holds for every tab of this browser.", "Sign in");
  queries.clear();
});

// A page restored from the back-forward cache may be in mid-redirect or hold a revoked token, so reload it.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

open().catch((error: Error) => signedOut.aborted || stopAt("You are not signed in", error.message, "Sign in"));
