import { expect } from "vitest";
import { stringify } from "yaml";

/** Ways to commit, turn on and follow motions as the tenant's author. */
export function motionsOf(gateway) {
  const command = async (name: string, input, person = gateway.tenant.author) =>
    (await person.api("POST", `/commands/${name}`, input)).body;
  const motions = {
    command,
    async commit(definition) {
      const committed = await command("commit_motion", {
        source: stringify({ title: "Test", trigger: "manual", ...definition }),
      });
      expect(committed.version, JSON.stringify(committed)).toBeGreaterThan(0);
      return { name: committed.name, version: committed.version };
    },
    async enable(definition) {
      const which = await motions.commit(definition);
      await gateway.approved("enable_motion", which);
      expect((await command("enable_motion", which)).state).toBe("on");
    },
    start: async (name: string, input = {}) => (await command("run_motion", { name, input })).run_id,
    runsOf: async (name: string) => (await gateway.tenant.author.get(`/motions/${name}/runs`)).items,
    /** The run, once it is in this state. */
    async reaches(id: string, state: string) {
      const read = () => gateway.tenant.author.get(`/runs/${id}`);
      await expect
        .poll(async () => ((run) => run.state === state || `${run.state}: ${run.reason}`)(await read()))
        .toBe(true);
      return read();
    },
  };
  return motions;
}
