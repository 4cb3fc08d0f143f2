import pg from "pg";
import pino from "pino";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { Refusal, SYSTEM } from "#core";
import { Database, sql } from "#db";
import { append, Ledger, openBus } from "#ledger";
import { useGateway } from "../support/product/gateway.ts";

const gateway = useGateway();
const { product } = gateway;

/** Takes the tenant's lock, so that the writes which are made meanwhile all wait. Gives the function that frees it. */
async function holdLock() {
  const holder = new pg.Client(product.database.superuserUrl);
  await holder.connect();
  await holder.query("begin");
  await holder.query("select from tenant.ledger_heads where tenant_id = $1 for update", [gateway.tenant.id]);
  return () => holder.end();
}

const verifies = async () => (await gateway.tenant.admin.get("/ledger/verification")).ok;

describe("writes that wait", () => {
  let db: Database;
  let ledger: Ledger;
  beforeAll(() => {
    const log = pino({ level: "silent" });
    db = new Database(product.database.runtimeUrl, log);
    ledger = new Ledger(db, openBus(undefined, log), async () => {});
  });
  afterAll(() => db.close());

  const write = (work, goesFirst?: boolean) => ledger.write(gateway.tenant.id, work, goesFirst);
  const send = (tx, subject: string) =>
    append(tx, SYSTEM, {
      type: "command.sent",
      subject: `countersign:${subject}`,
      data: { definition: "", input: "" },
    });
  const seenBy = async (tx, prefix: string) =>
    (
      await tx.all(sql`select subject from tenant.ledger where subject like ${`countersign:${prefix}%`} order by seq`)
    ).map(({ subject }) => subject.slice(-1));

  it("share one transaction, and are answered only when it has committed", async () => {
    const committed = () =>
      gateway.sql("select xmin::text from tenant.ledger where tenant_id = $1 and subject = 'countersign:shared'");
    const seen = await Promise.all(
      Array.from({ length: 20 }, () => write((tx) => send(tx, "shared")).then(async () => (await committed()).length)),
    );
    // A batch also ends by its age, so a stall can split it.
    expect(new Set((await committed()).map(({ xmin }) => xmin)).size).toBeLessThan(5);
    expect(seen.every((count, index) => count > index)).toBe(true);
  });

  it("see those before them, and undo only themselves when they are refused or fail", async () => {
    const ended = await Promise.allSettled([
      write((tx) => send(tx, "part a")),
      write(async (tx) => {
        await send(tx, "part b");
        throw new Refusal("conflict", (await seenBy(tx, "part")).join(""));
      }),
      write((tx) => send(tx, "part c")),
      write((tx) => send(tx, "part d").then(() => tx.run(sql`select 1 / 0`).catch(() => "ignored"))),
      write((tx) => send(tx, "part e").then(() => Promise.reject(new Refusal("conflict", "no")))),
      write((tx) => seenBy(tx, "part")),
    ]);
    expect(ended.map(({ status }) => status[0]).join("")).toBe("frfrrf");
    expect([ended[1].reason.message, ended[5].value]).toEqual(["ab", ["a", "c"]]);
    expect(await verifies()).toBe(true);
  });

  it("go on after a first one that is refused, and let a decision pass them", async () => {
    const order = [];
    await Promise.allSettled([
      write((tx) => send(tx, "turn x").then(() => Promise.reject(new Refusal("conflict", "no")))),
      write(async (tx) => order.push(await seenBy(tx, "turn"))),
    ]);
    await Promise.all([write(async () => order.push("other")), write(async () => order.push("decision"), true)]);
    expect(order).toEqual([[], "decision", "other"]);
  });
});

describe("calls that need no approval", () => {
  const pay = (name: string, amount: number, person = gateway.tenant.author, replica = 0) =>
    person.api("POST", `/commands/${name}_pay`, { amount }, { base: product.replicas[replica].url });
  const bankWith = (name: string, rule = {}) =>
    gateway.bank(
      name,
      { "POST /payments": () => ({ paid: true }) },
      { effects: { pay: "write" }, policy: { rules: [{ name: "all", access: "allow", ...rule }] } },
    );
  const waitsForLock = () =>
    expect
      .poll(() => product.sql("select from pg_stat_activity where wait_event_type = 'Lock' and query like '%locked%'"))
      .not.toHaveLength(0);

  it("are not sent before their entries have committed", async () => {
    const bank = await bankWith("held");
    const free = await holdLock();
    const calls = Array.from({ length: 30 }, (_, amount) => pay("held", amount));
    await waitsForLock();
    expect(bank.requests.filter(({ method }) => method === "POST")).toEqual([]);
    await free();
    expect(new Set((await Promise.all(calls)).map(({ status }) => status))).toEqual(new Set([200]));
    expect(await verifies()).toBe(true);
  });

  it("keep an hourly limit exactly, on two replicas at once", async () => {
    await bankWith("capped", { maxWritesPerHour: 25 });
    for (const amount of [1, 2]) await pay("capped", amount, undefined, amount % 2);
    const answers = await Promise.all(Array.from({ length: 60 }, (_, n) => pay("capped", n, undefined, n % 2)));
    expect(answers.filter(({ status }) => status === 200)).toHaveLength(23);
    expect(answers.find(({ status }) => status === 429).body.retryAfter).toBeGreaterThan(3_000);
  });

  it("hide no change of rights, even one by a replica that knows nothing of batches", async () => {
    await bankWith("old");
    const member = await gateway.tenant.add("leaver", ["author"]);
    expect((await pay("old", 1, member)).status).toBe(200);
    const kept = "select only_calls_since, only_calls_until from tenant.ledger_heads where tenant_id = $1";
    const [{ only_calls_since: since, only_calls_until: until }] = await gateway.sql(kept);
    const base = product.replicas[1].url;
    await gateway.tenant.admin.api("DELETE", `/members/${await member.id()}`, undefined, { base });
    await gateway.sql(
      "update tenant.ledger_heads set only_calls_since = $2, only_calls_until = $3 where tenant_id = $1",
      [since, until],
    );
    expect((await pay("old", 2, member)).status).toBe(401);
  });
});
