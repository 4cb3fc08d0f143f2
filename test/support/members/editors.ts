import { expect } from "vitest";
import { BANK } from "../product/gateway.ts";

export const motion = (title: string, name = "doubling") =>
  `name: ${name}\ntitle: ${title}\ntrigger: manual\nsteps:\n  - id: a\n    map: "[1]"\n    to: = item * 2\n`;

const same = (word: string) => word;

/**
 * Every editor of the console that has a field to type in, each as a function of the scene that a test has set.
 * `store` saves a word as a colleague would, `typed` is how the field holds that word, and `stored` reads it back.
 */
export const TYPED_EDITORS = {
  "a note": ({ send, ids, get }) => ({
    page: `notes/${ids.note}`,
    opens: "Edit",
    field: "Text",
    submit: "Save",
    store: async (text) =>
      send("PUT", `/notes/${ids.note}`, { title: "Plan", text, version: (await get(`/notes/${ids.note}`)).version }),
    stored: async () => (await get(`/notes/${ids.note}`)).text,
  }),
  "a library text": ({ admin, get }) => ({
    page: "workflows/library/pay",
    opens: "Edit the text",
    field: "Text",
    submit: "Save a new version",
    store: (text) => admin.upload("pay", text),
    stored: async () => (await get("/documents/pay/text")).text,
  }),
  "a library title": ({ send, get }) => ({
    page: "workflows/library",
    opens: "Rename: first",
    field: "Title",
    submit: "Rename",
    store: (title) => send("PUT", "/library/leave", { title }),
    stored: async () => (await get("/library/leave")).title,
  }),
  "a workflow": ({ send, get }) => ({
    page: "workflows/own/onboard",
    field: "Instructions",
    submit: "Save the workflow",
    store: (text) => send("PUT", "/workflows/onboard", { title: "Onboard", description: "For a vendor.", text }),
    stored: async () => (await get("/workflows/onboard")).text,
  }),
  "a motion": ({ send, get }) => ({
    page: "motions/doubling/edit",
    field: "YAML",
    submit: "Commit",
    typed: motion,
    store: (title) => send("POST", "/commands/commit_motion", { source: motion(title) }),
    stored: async () =>
      (await get(`/motions/doubling/versions/${(await get("/motions/doubling")).latestVersion}`)).source,
  }),
  "a policy": ({ send, get }) => ({
    page: "providers/bank",
    field: "Rules",
    submit: "Save the policy",
    typed: (name) => `rules:\n  - name: ${name}\n    access: allow\n`,
    store: (name) => send("PUT", "/providers/bank/policy", { rules: [{ name, access: "allow" }] }),
    stored: async () => (await get("/providers/bank/policy")).rules[0].name,
  }),
  "a provider's service": ({ send, get, bank }) => ({
    page: "providers/shop",
    opens: "Edit: the service",
    field: "Namespace",
    submit: "Save",
    store: (namespace) => send("PUT", "/providers/shop", { kind: "openapi", spec: BANK, baseUrl: bank.url, namespace }),
    stored: async () => (await get("/providers/shop")).namespace,
  }),
  "a provider's credential": ({ send, get, bank }) => ({
    page: "providers/keyed",
    opens: "Edit: the credential",
    field: "Header name",
    secret: "Header value",
    submit: "Save",
    store: (name) =>
      send("PUT", "/providers/keyed", {
        kind: "openapi",
        spec: BANK,
        baseUrl: bank.url,
        credential: { type: "header", name, value: "k" },
      }),
    stored: async () => (await get("/providers/keyed")).credential.name,
  }),
  "a provider's failures": ({ send, get }) => ({
    page: "providers/bank",
    opens: "Edit: how it reports failure",
    field: "Failed when",
    submit: "Save",
    typed: (word) => `has(body.${word})`,
    store: (word) => send("PATCH", "/providers/bank", { failedWhen: `has(body.${word})` }),
    stored: async () => (await get("/providers/bank")).failedWhen,
  }),
  "a provider's keys": ({ send, get, bank }) => ({
    page: "providers/queried",
    opens: "Edit: the credential",
    field: "Name of key 1",
    secret: "Value of key 1",
    submit: "Save",
    store: (name) =>
      send("PUT", "/providers/queried", {
        kind: "openapi",
        spec: BANK,
        baseUrl: bank.url,
        credential: { type: "keys", keys: [{ in: "query", name, value: "k" }] },
      }),
    stored: async () => (await get("/providers/queried")).credential.keys[0].name,
  }),
  "a provider's paging": ({ send, get }) => ({
    page: "providers/bank",
    opens: "Edit: how it pages",
    field: "Page parameter",
    submit: "Save",
    store: (parameter) => send("PATCH", "/providers/bank", { paging: { parameter, next: "body.resume" } }),
    stored: async () => (await get("/providers/bank")).paging.parameter,
  }),
  "a provider's command": ({ send, get }) => ({
    page: "providers/bank",
    opens: /^Edit: \w*first$/,
    field: "Name",
    submit: "Save",
    store: (echo) => send("PATCH", "/providers/bank", { names: { echo } }),
    stored: async () => (await get("/providers/bank")).names.echo,
  }),
  "a rule": ({ send, get }) => {
    const days = { first: 2, mine: 3, theirs: 4 };
    return {
      page: "settings/approvals",
      opens: "Edit the rule: File a compliance pack",
      field: "Time to decide",
      submit: "Save the rule",
      typed: (word) => String(days[word]),
      store: (word) => send("PUT", "/rules/file_compliance_pack", { expiresInSeconds: days[word] * 86_400 }),
      stored: async () =>
        Object.keys(days)[(await get("/rules/file_compliance_pack")).expiresInSeconds / 86_400 - days.first],
    };
  },
  "the pack's structure": ({ send, get }) => ({
    page: "settings/pack",
    field: "Sections before the documents",
    submit: "Save the pack",
    store: async (title) => send("PUT", "/structure", { ...(await get("/structure")), opening: [title] }),
    stored: async () => (await get("/structure")).opening.join(),
  }),
  "the model": ({ send, get, bank }) => ({
    page: "settings/model",
    opens: "Change",
    field: "Model id",
    secret: "API key",
    submit: "Save",
    store: (model) => send("PUT", "/model", { provider: "compatible", model, baseUrl: bank.url, apiKey: "k" }),
    stored: async () => (await get("/model")).model,
  }),
  "the allowed hosts": ({ send, get }) => ({
    page: "settings/clients",
    opens: "Change the list",
    field: "Allowed hosts",
    submit: "Save",
    typed: (word) => `https://${word}.example`,
    store: (word) => send("PUT", "/client-policy", { allowed: [`https://${word}.example`] }),
    stored: async () => (await get("/client-policy")).allowed.join(),
  }),
  "the blanked fields": ({ send, get }) => ({
    page: "settings/calls",
    opens: "Change what is kept",
    field: "Fields to blank",
    submit: "Save",
    store: (word) => send("PUT", "/call-arguments", { keep: false, blank: [word] }),
    stored: async () => (await get("/call-arguments")).blank.join(),
  }),
  "a channel's name": ({ send, get, ids }) => ({
    page: "settings/notifications",
    opens: "Rename: first",
    field: "Name",
    submit: "Save",
    store: (name) => send("PATCH", `/notifications/channels/${ids.channel}`, { name }),
    stored: async () => (await get(`/notifications/channels/${ids.channel}`)).name,
  }),
  "the identity provider": ({ send, get, idp }) => ({
    page: "settings/sign-in",
    field: "Auditor groups",
    secret: "Client secret",
    submit: "Save and test",
    store: (group) =>
      send("POST", "/identity-provider/candidates", { ...idp.settings(), mappings: [{ group, roles: ["auditor"] }] }),
    stored: async () => (await get("/identity-provider")).candidate.settings.mappings[0].group,
  }),
};

/** The editors that have only boxes. The admin ticks `box` while a colleague saves `theirs`, and both must hold. */
export const TICKED_EDITORS = {
  "a member's roles": ({ send, get, ids, tenant }) => ({
    page: "settings",
    opens: `Roles: ${tenant.auditor.email}`,
    box: /^Author/,
    submit: "Save roles",
    theirs: () => send("PUT", `/members/${ids.auditor}/roles`, { roles: ["auditor", "reviewer"] }),
    expectBoth: async () =>
      expect((await get(`/members/${ids.auditor}/roles`)).roles.sort()).toEqual(["auditor", "author", "reviewer"]),
  }),
  "a group": ({ send, get, ids, tenant }) => ({
    page: "settings/teams",
    opens: "Edit: finance",
    box: tenant.reviewer.email,
    submit: "Save the team",
    theirs: () => send("PUT", "/groups/finance", { members: [ids.auditor] }),
    expectBoth: async () =>
      expect((await get("/groups/finance")).members.sort()).toEqual([ids.auditor, ids.reviewer].sort()),
  }),
  "a provider's sessions": ({ send, get }) => ({
    page: "providers/files",
    opens: "Edit: its sessions",
    box: /^Stateless/,
    submit: "Save",
    theirs: () => send("PATCH", "/providers/files", { failedWhen: "has(body.error)" }),
    expectBoth: async () =>
      expect(await get("/providers/files")).toMatchObject({ stateless: true, failedWhen: "has(body.error)" }),
  }),
};

export const withDefaults = (editor) => ({ typed: same, ...editor });
