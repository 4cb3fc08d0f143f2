import { createHash } from "node:crypto";
import { type Column, type Row, type Tables, tableOf } from "./tables.ts";

export interface Sizes {
  accounts: number;
  opportunities: number;
  incidents: number;
}

export type Records = Record<"crm" | "desk", Tables>;

const PLACES = ["Alder", "Birch", "Cedar", "Elm", "Hazel", "Larch", "Maple", "Rowan", "Spruce", "Willow"];
const TRADES = ["Freight", "Health", "Energy", "Foods", "Media", "Bank", "Retail"];
const STAGES = ["Prospecting", "Proposal", "Negotiation", "Closed Won", "Closed Lost"];
const TIERS = ["Gold", "Silver", "Bronze"];
const STATES = ["1", "2", "3", "6", "7", "8"];
const FAULTS = [
  "Sign-in fails for all users",
  "Nightly export is missing",
  "API answers with errors",
  "Reports are slow",
];

const TEXT: Column = { type: "string" };
const FIXED: Column = { type: "string", readOnly: true };
const choice = (type: string, choices: string[]): Column => ({ type, choices });

/** A pseudo-random number from its arguments alone, so the records are the same at every start. */
const draw = (what: string, index: number, below: number): number =>
  createHash("sha256").update(`${what} ${index}`).digest().readUInt32BE() % below;
const pick = (list: string[], what: string, index: number): string => list[draw(what, index, list.length)] as string;

const times = (count: number, make: (index: number) => Row): Row[] =>
  Array.from({ length: count }, (_, at) => make(at));
const idOf = (prefix: string, index: number): string => prefix + String(index).padStart(12, "0");
const dayIn = (days: number): string => new Date(Date.now() + days * 86_400_000).toISOString().slice(0, 10);
const nameOf = (index: number): string => `${PLACES[index % PLACES.length]} ${TRADES[index % TRADES.length]} ${index}`;
const hostOf = (index: number): string => `${nameOf(index).replaceAll(" ", "-")}.example`;

/** A website as a person might type it. One account in twenty has none, and one has its neighbour's. */
function websiteOf(index: number): string | null {
  if (index % 20 === 7) return null;
  const host = hostOf(index % 20 === 3 ? index - 1 : index);
  return pick([`https://www.${host}/`, host.toLowerCase(), `http://${host}/contact`], "website", index);
}

function crmTables({ accounts, opportunities }: Sizes): Tables {
  const opportunity = (index: number): Row => {
    const [account, stage] = [draw("account", index, accounts), pick(STAGES, "stage", index)];
    return {
      ...{ Id: idOf("006", index), Name: `[Sample] Renewal ${index}`, AccountId: idOf("001", account) },
      ...{ StageName: stage, IsClosed: stage.startsWith("Closed"), Type: "Renewal" },
      Amount: 1_000 * (5 + draw("amount", index, 200)),
      CloseDate: dayIn(draw("close", index, 365) - 30),
      LastModifiedDate: `${dayIn(-1)}T09:00:00.000+0000`,
      Support_Tier__c: pick(TIERS, "tier", account),
    };
  };
  return {
    Account: tableOf(
      "Id",
      { Id: FIXED, Name: TEXT, Website: { type: "url" }, Industry: choice("picklist", TRADES) },
      times(accounts, (at) => ({
        Id: idOf("001", at),
        Name: nameOf(at),
        Website: websiteOf(at),
        Industry: TRADES[at % TRADES.length] ?? null,
      })),
    ),
    Opportunity: tableOf(
      "Id",
      {
        ...{
          Id: FIXED,
          Name: TEXT,
          Type: TEXT,
          NextStep: TEXT,
          Amount: { type: "currency" },
          CloseDate: { type: "date" },
        },
        AccountId: { type: "reference", reference: { as: "Account", table: "Account" } },
        StageName: choice("picklist", STAGES),
        IsClosed: { type: "boolean", readOnly: true },
        LastModifiedDate: { type: "datetime", readOnly: true },
        Support_Tier__c: choice("picklist", TIERS),
      },
      times(opportunities, opportunity),
    ),
    Success_Plan__c: tableOf("Id", { Id: FIXED, Name: TEXT }, [{ Id: idOf("a00", 0), Name: "[Sample] Onboarding" }]),
  };
}

function deskTables({ accounts, incidents }: Sizes): Tables {
  const incident = (index: number): Row => ({
    ...{ sys_id: idOf("inc", index), number: `INC${String(index).padStart(7, "0")}` },
    short_description: pick(FAULTS, "fault", index),
    company: idOf("com", draw("company", index, accounts)),
    priority: pick(["1", "2", "3", "4", "5"], "priority", index),
    state: pick(STATES, "state", index),
    opened_at: `${dayIn(-draw("opened", index, 30))} 08:00:00`,
    u_region: pick(["emea", "americas"], "region", index),
    // At a domain that two accounts share, so that a join has something ambiguous to report.
    ...(index === 0 && { company: idOf("com", 2), priority: "1", state: "2" }),
  });
  const level = choice("integer", ["1", "2", "3"]);
  const named = ["core_company", "incident"].map((name) => ({ sys_id: name, name, label: name }));
  return {
    core_company: tableOf(
      "sys_id",
      { sys_id: FIXED, name: TEXT, website: { type: "url" } },
      times(accounts, (at) => ({ sys_id: idOf("com", at), name: `${nameOf(at)} Ltd`, website: `www.${hostOf(at)}` })),
    ),
    incident: tableOf(
      "sys_id",
      {
        ...{ sys_id: FIXED, number: FIXED, short_description: TEXT, description: TEXT, impact: level, urgency: level },
        ...{ opened_at: { type: "glide_date_time" }, sys_updated_on: { type: "glide_date_time", readOnly: true } },
        company: { type: "reference", reference: { as: "company", table: "core_company" } },
        priority: { ...choice("integer", ["1", "2", "3", "4", "5"]), readOnly: true },
        state: choice("integer", STATES),
        u_region: choice("string", ["emea", "americas"]),
      },
      times(incidents, incident),
    ),
    sys_db_object: tableOf("sys_id", { sys_id: FIXED, name: FIXED, label: FIXED }, named),
  };
}

/** Made-up records, with dates around today. */
export const sampleRecords = (sizes: Sizes): Records => ({ crm: crmTables(sizes), desk: deskTables(sizes) });
