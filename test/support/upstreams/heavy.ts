/** True of any input, after longer than a call's rules may take. Each `n` gives another expression. */
export const costlyRule = (n: number) => {
  const list = `[${Array.from({ length: 40 }, (_, at) => at).join(",")}]`;
  const loops = ["a", "b", "c", "d", "e"].reduce((inner, name) => `${list}.all(${name}, ${inner})`, `a >= -${n}`);
  // It reads the input, so saving it does not try it out.
  return { name: `costly ${n}`, require: `size(input) >= 0 && ${loops}` };
};

/** Rules that each apply to few commands or few members. Beside one that allows all, they hide `op_1`, `op_2` and so on. */
export const trivialRules = (count: number) =>
  Array.from({ length: count }, (_, n) =>
    n % 2 === 0
      ? { name: `rule ${n}`, commands: [`*_op_${1 + n / 2}`], access: "deny" }
      : { name: `rule ${n}`, who: `member.email == 'nobody${n}@example.com'`, access: "deny" },
  );

/** An OpenAPI description with the reads `op_0`, `op_1` and so on. */
export const specWith = (operations: number) => ({
  openapi: "3.0.3",
  info: { title: "Many", version: "1" },
  paths: Object.fromEntries(
    Array.from({ length: operations }, (_, n) => {
      const parameters = [{ name: "q", in: "query", schema: { type: "string" } }];
      return [`/things/${n}`, { get: { operationId: `op_${n}`, summary: `Read thing ${n}`, parameters } }];
    }),
  ),
});

/** Records that come to just under so many MiB as JSON. */
export const rowsOf = (mib: number) =>
  Array.from({ length: Math.floor((mib * 2 ** 20) / 90) }, (_, n) => ({
    id: 100_000 + n,
    name: `Person ${100_000 + n}`,
    salary: 50_000,
    tags: ["staff", "remote"],
    on: true,
  }));
