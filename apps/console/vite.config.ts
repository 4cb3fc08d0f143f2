import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { brotliCompressSync, constants, gzipSync } from "node:zlib";
import { defineConfig, type Plugin } from "vite";

/** Compresses once, at build time, so that the gateway only picks a file. */
const precompress: Plugin = {
  name: "precompress",
  writeBundle({ dir = "" }, bundle) {
    for (const name of Object.keys(bundle).filter((file) => file.startsWith("assets/"))) {
      const path = join(dir, name);
      const bytes = readFileSync(path);
      writeFileSync(`${path}.gz`, gzipSync(bytes));
      writeFileSync(`${path}.br`, brotliCompressSync(bytes, { params: { [constants.BROTLI_PARAM_QUALITY]: 9 } }));
    }
  },
};

/** The contract uses parts of packages/core, whose other parts need Node. None of those may reach a browser. */
const withoutNode: Plugin = {
  name: "without-node",
  generateBundle(_options, bundle) {
    const imports = Object.values(bundle).flatMap((file) => (file.type === "chunk" ? file.imports : []));
    const builtIn = imports.find((name) => name.startsWith("node:"));
    if (builtIn) this.error(`The console uses code that imports ${builtIn}.`);
  },
};

export default defineConfig({
  base: "/console/",
  plugins: [withoutNode, precompress],
  build: {
    // The content security policy allows no data: address.
    assetsInlineLimit: 0,
    // The pages share one file. Most of it is libraries and the contract, which a review link needs too.
    chunkSizeWarningLimit: 1000,
    rolldownOptions: {
      external: /^node:/,
      // What the console does not use of our packages is left out.
      treeshake: { moduleSideEffects: (id, external) => !external && !/\/packages\/(api|core)\//.test(id) },
      checks: { moduleLevelDirective: false },
    },
  },
});
