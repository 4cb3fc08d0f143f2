import { expect } from "vitest";
import { MAX_DOCUMENT_BYTES } from "#core";
import { documentOf, SLUG } from "../calls.ts";

export const hog = {
  name: "uploads and comparisons of a 25 MiB document",
  async prepare(product) {
    const { admin } = await product.tenant({ documents: false, cast: {} });
    const versions = ["one", "two", "three"].map((word) => Buffer.from(documentOf(MAX_DOCUMENT_BYTES - 1_000, word)));
    return async () => {
      for (const version of versions) expect((await admin.upload(SLUG, version)).status).toBe(200);
      for (const from of [1, 2])
        expect((await admin.api("GET", `/documents/${SLUG}/diff?from=${from}&to=3`)).status).toBe(200);
    };
  },
};
