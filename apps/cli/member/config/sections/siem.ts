import { z } from "zod";
import { type Output, SiemInput, siemFormat, siemHeaderName } from "#api";
import type { Api } from "../../api.ts";
import { unlessMissing } from "../../failure.ts";
import { NewSecret } from "../new-secrets.ts";
import type { Section } from "../section.ts";
import { NOT_A_REFERENCE, REFERENCE } from "./credential.ts";

// Some receivers take their key in the URL.
const reference = z.string().regex(REFERENCE, NOT_A_REFERENCE);

const Written = z
  .strictObject({
    url: reference,
    header: z.strictObject({ name: siemHeaderName, value: reference }).optional(),
    format: siemFormat.default("array"),
  })
  .nullable();

const held = (api: Api): Promise<Output<"GET /siem"> | undefined> => api.call("GET /siem").catch(unlessMissing);

const variableIn = (written: string): string => String(REFERENCE.exec(written)?.[1]);

export const siem: Section<z.infer<typeof Written>> = {
  key: "siem",
  schema: Written,

  async read({ api }) {
    const current = await held(api);
    if (!current) return null;
    const header = current.headerName && { name: current.headerName, value: `\${env:SIEM_HEADER_VALUE}` };
    return { url: `\${env:SIEM_URL}`, ...(header && { header }), format: current.format };
  },

  async plan(wanted, { api, rotateSecrets, fault, lacksSecret }) {
    const current = await held(api);
    const path = ["siem"];
    const before = current && { origin: current.origin, header: current.headerName, format: current.format };
    if (!wanted)
      return current ? [{ action: "remove", path, before, late: true, apply: () => api.send("DELETE /siem") }] : [];
    const body: SiemInput = {};
    const changes: string[] = [];

    // Of a stored URL only the origin can be compared, and of a header only the name.
    const url = process.env[variableIn(wanted.url)];
    const moves = !current || Boolean(url && URL.parse(url)?.origin !== current.origin);
    if (moves || (url && rotateSecrets)) {
      if (!url || !SiemInput.safeParse({ url }).success)
        (url ? fault : lacksSecret)(
          [...path, "url"],
          `set the environment variable ${variableIn(wanted.url)} to an http or https URL`,
        );
      body.url = url;
      changes.push(`url (from $${variableIn(wanted.url)})`);
    }
    if (wanted.header) {
      const [name, variable] = [wanted.header.name, variableIn(wanted.header.value)];
      const value = process.env[variable] ?? "";
      if (moves || name !== current?.headerName || (value && rotateSecrets)) {
        body.header = { name, value };
        if (!SiemInput.safeParse({ header: body.header }).success)
          (value ? fault : lacksSecret)(
            [...path, "header", "value"],
            `set the environment variable ${variable} to one line of ASCII`,
          );
        changes.push(`header ${name} (secret from $${variable})`);
      }
    } else if (current?.headerName) {
      body.header = null;
      changes.push("no header");
    }
    if (wanted.format !== current?.format) {
      body.format = wanted.format;
      changes.push(`format ${wanted.format}`);
    }
    const apply = async (): Promise<NewSecret | undefined> => {
      const { secret } = await api.call("PUT /siem", { body });
      return secret ? new NewSecret(secret) : undefined;
    };
    const origin = moves ? (URL.parse(url ?? "")?.origin ?? wanted.url) : current?.origin;
    const after = { origin, header: wanted.header?.name ?? null, format: wanted.format };
    return changes.length > 0
      ? [{ action: current ? "change" : "add", path, detail: changes.join(", "), before, after, apply }]
      : [];
  },
};
