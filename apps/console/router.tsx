import { createRootRoute, createRoute, createRouter, RouterProvider } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { InboxPage } from "./pages/inbox.tsx";
import { ReviewPage } from "./pages/review.tsx";
import { Shell } from "./shell.tsx";
import { Empty, Failure } from "./ui/states.tsx";

const root = createRootRoute({ component: Shell });
const getParentRoute = (): typeof root => root;

// The gateway serves the console only at addresses that it knows: list each in apps/gateway/console/index.ts too.
const routeTree = root.addChildren([
  createRoute({ getParentRoute, path: "/t/$tenant", component: InboxPage }),
  createRoute({ getParentRoute, path: "/t/$tenant/approvals/$id", component: ReviewPage }),
]);

const makeRouter = (): ReturnType<typeof createRouter<typeof routeTree>> =>
  createRouter({
    routeTree,
    defaultErrorComponent: ({ error }) => (
      <Failure error={error instanceof Error ? error : new Error(String(error))} retry={() => location.reload()} />
    ),
    defaultNotFoundComponent: () => (
      <Empty icon="info" title="There is no such page">
        Check the address, or go to the inbox.
      </Empty>
    ),
  });

declare module "@tanstack/react-router" {
  interface Register {
    router: ReturnType<typeof makeRouter>;
  }
}

/** The router reads the address when it is made, which must be after sign-in has put the real one back. */
export function Pages(): ReactNode {
  const [router] = useState(makeRouter);
  return <RouterProvider router={router} />;
}
