import { createRootRoute, createRoute, createRouter, RouterProvider } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { AccessPage } from "./pages/access.tsx";
import { AccountPage } from "./pages/account.tsx";
import { AssemblePage } from "./pages/assemble.tsx";
import { AuditResponsePage, BoardPackPage } from "./pages/assemble-record.tsx";
import { CallsPage } from "./pages/calls.tsx";
import { ComposePage, EditMotionPage } from "./pages/compose.tsx";
import { ConnectPage } from "./pages/connect.tsx";
import { ConnectionPage, ConnectionsPage } from "./pages/connections.tsx";
import { ConnectorsPage } from "./pages/connectors.tsx";
import { DocumentPage } from "./pages/document.tsx";
import { DocumentsPage } from "./pages/documents.tsx";
import { DraftPage } from "./pages/draft.tsx";
import { FilingPage } from "./pages/filing.tsx";
import { FilingsPage } from "./pages/filings.tsx";
import { InboxPage } from "./pages/inbox.tsx";
import { LedgerPage } from "./pages/ledger.tsx";
import { LibraryPage } from "./pages/library.tsx";
import { LibraryDocumentPage } from "./pages/library-document.tsx";
import { MotionPage } from "./pages/motion.tsx";
import { MotionRunPage } from "./pages/motion-run.tsx";
import { MotionsPage } from "./pages/motions.tsx";
import { NotePage } from "./pages/note.tsx";
import { NewNotePage, NotesPage } from "./pages/notes.tsx";
import { PromptUsePage } from "./pages/prompt-use.tsx";
import { ProviderPage } from "./pages/provider.tsx";
import { ProvidersPage } from "./pages/providers.tsx";
import { QueuePage } from "./pages/queue.tsx";
import { ReviewPage } from "./pages/review.tsx";
import { SettingsPage } from "./pages/settings.tsx";
import { WorkflowPage } from "./pages/workflow.tsx";
import { WorkflowsPage } from "./pages/workflows.tsx";
import { Shell } from "./shell.tsx";
import { Empty, Failure } from "./ui/states.tsx";

const root = createRootRoute({ component: Shell });
const getParentRoute = (): typeof root => root;

// The gateway serves the console only at addresses that it knows: list each in apps/gateway/console/index.ts too.
const routeTree = root.addChildren([
  createRoute({ getParentRoute, path: "/t/$tenant", component: InboxPage }),
  createRoute({ getParentRoute, path: "/t/$tenant/approvals/$id", component: ReviewPage }),
  createRoute({ getParentRoute, path: "/t/$tenant/queue", component: QueuePage }),
  createRoute({ getParentRoute, path: "/t/$tenant/documents", component: DocumentsPage }),
  createRoute({ getParentRoute, path: "/t/$tenant/documents/$slug", component: DocumentPage }),
  createRoute({ getParentRoute, path: "/t/$tenant/filings", component: FilingsPage }),
  createRoute({ getParentRoute, path: "/t/$tenant/filings/$id", component: FilingPage }),
  createRoute({ getParentRoute, path: "/t/$tenant/drafts/new", component: AssemblePage }),
  createRoute({ getParentRoute, path: "/t/$tenant/drafts/audit-response", component: AuditResponsePage }),
  createRoute({ getParentRoute, path: "/t/$tenant/drafts/board-pack", component: BoardPackPage }),
  createRoute({ getParentRoute, path: "/t/$tenant/drafts/$id", component: DraftPage }),
  createRoute({ getParentRoute, path: "/t/$tenant/workflows", component: WorkflowsPage }),
  createRoute({ getParentRoute, path: "/t/$tenant/workflows/new", component: WorkflowPage }),
  createRoute({ getParentRoute, path: "/t/$tenant/workflows/own/$name", component: WorkflowPage }),
  createRoute({ getParentRoute, path: "/t/$tenant/workflows/library", component: LibraryPage }),
  createRoute({ getParentRoute, path: "/t/$tenant/workflows/library/$slug", component: LibraryDocumentPage }),
  createRoute({ getParentRoute, path: "/t/$tenant/workflows/use", component: PromptUsePage }),
  createRoute({ getParentRoute, path: "/t/$tenant/motions", component: MotionsPage }),
  createRoute({ getParentRoute, path: "/t/$tenant/motions/$name", component: MotionPage }),
  createRoute({ getParentRoute, path: "/t/$tenant/motions/$name/edit", component: EditMotionPage }),
  createRoute({ getParentRoute, path: "/t/$tenant/runs/$id", component: MotionRunPage }),
  createRoute({ getParentRoute, path: "/t/$tenant/compose", component: ComposePage }),
  createRoute({ getParentRoute, path: "/t/$tenant/notes", component: NotesPage }),
  createRoute({ getParentRoute, path: "/t/$tenant/notes/new", component: NewNotePage }),
  createRoute({ getParentRoute, path: "/t/$tenant/notes/$id", component: NotePage }),
  createRoute({ getParentRoute, path: "/t/$tenant/ledger", component: LedgerPage }),
  createRoute({ getParentRoute, path: "/t/$tenant/calls", component: CallsPage }),
  createRoute({ getParentRoute, path: "/t/$tenant/connect", component: ConnectPage }),
  createRoute({ getParentRoute, path: "/t/$tenant/providers", component: ProvidersPage }),
  createRoute({ getParentRoute, path: "/t/$tenant/providers/$name", component: ProviderPage }),
  createRoute({ getParentRoute, path: "/t/$tenant/connectors", component: ConnectorsPage }),
  createRoute({ getParentRoute, path: "/t/$tenant/connections", component: ConnectionsPage }),
  createRoute({ getParentRoute, path: "/t/$tenant/connections/$provider", component: ConnectionPage }),
  createRoute({ getParentRoute, path: "/t/$tenant/account", component: AccountPage }),
  createRoute({ getParentRoute, path: "/t/$tenant/access", component: AccessPage }),
  createRoute({ getParentRoute, path: "/t/$tenant/settings", component: SettingsPage }),
  createRoute({ getParentRoute, path: "/t/$tenant/settings/$section", component: SettingsPage }),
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
