import type { Item, Output } from "#api";

// Short names for the API's answers. Their fields are declared in packages/api.

export type Approval = Output<"GET /approvals/:id">;
export type ApprovalSummary = Item<"GET /approvals">;
export type ApprovalState = Approval["state"];
export type Decision = Approval["decisions"][number];

export type Me = Output<"GET /me">;
export type Member = Item<"GET /members">;
export type Client = Item<"GET /clients">;

export type ListedDocument = Item<"GET /documents">;
export type Version = NonNullable<ListedDocument["current"]>;
export type Draft = Output<"GET /drafts/:id">;
export type Finding = Draft["findings"][number];
export type Filing = Item<"GET /filings">;

export type Provider = Item<"GET /providers">;
export type ProviderCommand = Item<"GET /providers/:name/commands">;
export type Connection = Item<"GET /connections">;

export type Motion = Item<"GET /motions">;
export type WholeMotion = Output<"GET /motions/:name">;
export type VersionSummary = WholeMotion["versions"][number];
export type RunSummary = Item<"GET /motions/:name/runs">;
export type Run = Output<"GET /runs/:id">;
export type RunStep = Run["outline"][number];

export type Note = Output<"GET /notes/:id">;
export type NoteSummary = Item<"GET /notes">;
export type LibraryDocument = Item<"GET /library">;
