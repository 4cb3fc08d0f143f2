import { randomBytes } from "node:crypto";
import { fileURLToPath } from "node:url";
import pg from "pg";
import { migrate } from "#db";
import type { PostgresServer } from "./postgres.ts";

const NAME = "migrated";

/** Migrates one database for the tests to copy, and gives its name. It grants nothing to any runtime role. */
export async function createTemplate({ superuserUrl, ownerPassword }: PostgresServer): Promise<string> {
  const urlAs = (login = {}): string => Object.assign(new URL(superuserUrl), { pathname: NAME }, login).href;
  const execute = async (url: string, text: string): Promise<void> => {
    const client = new pg.Client(url);
    await client.connect();
    await client.query(text).finally(() => client.end());
  };
  await execute(superuserUrl, `create database ${NAME} owner countersign_owner`);
  await migrate({
    ownerUrl: urlAs({ username: "countersign_owner", password: ownerPassword }),
    runtimeUrl: urlAs({ username: `${NAME}_app`, password: randomBytes(12).toString("hex") }),
    directory: fileURLToPath(new URL("../../../migrations", import.meta.url)),
  });
  await execute(urlAs(), `drop owned by ${NAME}_app; drop role ${NAME}_app`);
  return NAME;
}
