import { z } from "zod";
import { ModelInput, type ModelView } from "#api";
import type { Api } from "../../api.ts";
import { unlessMissing } from "../../failure.ts";
import { changeOf, differing } from "../compare.ts";
import type { Section } from "../section.ts";
import { NOT_A_REFERENCE, REFERENCE } from "./credential.ts";

const Written = ModelInput.extend({ apiKey: z.string().regex(REFERENCE, NOT_A_REFERENCE).optional() })
  .refine(({ provider, baseUrl }) => provider !== "compatible" || baseUrl, {
    path: ["baseUrl"],
    message: "is required for a compatible endpoint",
  })
  .nullable();

const held = (api: Api): Promise<z.infer<typeof ModelView> | undefined> => api.call("GET /model").catch(unlessMissing);

export const model: Section<z.infer<typeof Written>> = {
  key: "model",
  schema: Written,

  async read({ api }) {
    const current = await held(api);
    return current ? { ...current, apiKey: `\${env:MODEL_API_KEY}` } : null;
  },

  async plan(wanted, { api, rotateSecrets, earlier, lacksSecret }) {
    const current = await held(api);
    const path = ["model"];
    if (!wanted)
      return current ? [{ action: "remove", path, before: current, apply: () => api.send("DELETE /model") }] : [];
    const { apiKey: reference, ...open } = wanted;
    const changed = differing(open, current ?? {});
    // The server never sends a stored key to another address.
    const moves = changed.includes(open.baseUrl ? "baseUrl" : "provider");
    const variable = REFERENCE.exec(reference ?? "")?.[1];
    const apiKey = (variable && (moves || rotateSecrets) && process.env[variable]) || undefined;
    if (moves && !apiKey) {
      const orElse = open.provider === "compatible" ? ", or remove this key for an endpoint that takes none" : "";
      if (variable)
        lacksSecret(
          [...path, "apiKey"],
          `the model's address is new, so set the environment variable ${variable}${orElse}`,
        );
      else if (!orElse) lacksSecret([...path, "apiKey"], `is required for a new model: write \${env:NAME}`);
    }
    if (changed.length === 0 && !apiKey) return [];
    const detail = [...changed, ...(apiKey ? [`apiKey (secret from $${variable})`] : [])].join(", ");
    const needs = earlier.filter(({ path: [section, kit], late }) => section === "kits" && kit === "motions" && !late);
    const body = { baseUrl: moves ? undefined : current?.baseUrl, ...open, apiKey };
    const apply = (): Promise<unknown> => api.call("PUT /model", { body });
    return [{ action: current ? "change" : "add", path, detail, ...changeOf(changed, current, open), needs, apply }];
  },
};
