import { createHash } from "node:crypto";
import { root } from "./checkout.mjs";
import { licencesOf } from "./licences.mjs";

/**
 * Parts of packages/core need Node. They are left out unless the page uses them, and then the build fails.
 * @type {import("esbuild").Plugin}
 */
const withoutNode = {
  name: "without-node",
  setup(build) {
    build.onResolve({ filter: /^node:/ }, () => ({ external: true, sideEffects: false }));
    build.onResolve({ filter: /^\.\// }, async ({ path, importer, resolveDir, kind, pluginData }) => {
      if (pluginData || !/[\\/]packages[\\/](api|core)[\\/]/.test(importer)) return undefined;
      const found = await build.resolve(path, { resolveDir, kind, pluginData: true });
      return { path: found.path, errors: found.errors, sideEffects: false };
    });
  },
};

/** @param {string} text @returns {string} */
const allowed = (text) => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;

/** The page that verifies a bundle offline, as one file whose policy lets it load and send nothing. @returns {Promise<string>} */
export async function verifierPage() {
  const esbuild = await import("esbuild");
  const { outputFiles, metafile } = await esbuild.build({
    absWorkingDir: root,
    entryPoints: ["apps/console/verifier/main.tsx", "apps/console/verifier/page.css"],
    outdir: "page",
    bundle: true,
    minify: true,
    format: "esm",
    define: { "process.env.NODE_ENV": '"production"' },
    legalComments: "none",
    plugins: [withoutNode],
    metafile: true,
    write: false,
    logLevel: "warning",
  });
  await esbuild.stop();
  const [outside] = Object.values(metafile.outputs).flatMap(({ imports }) => imports);
  if (outside) throw new Error(`The offline verifier uses code that imports ${outside.path}.`);
  const [code, style] = [".js", ".css"].map((end) => outputFiles.find(({ path }) => path.endsWith(end)).text);
  // esbuild escapes `</script`. After `<!--`, an HTML parser could still miss the script's end.
  const script = code.replaceAll("<!--", "\\x3c!--");
  const policy = `default-src 'none'; script-src ${allowed(script)}; style-src ${allowed(style)}; base-uri 'none'; form-action 'none'`;
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Verify a bundle · Countersign</title>
<style>${style}</style>
</head>
<body>
<div id="root"></div>
<noscript>This page needs JavaScript. Turn it on, or use <code>countersign verify</code> in a terminal.</noscript>
<script type="module">${script}</script>
<pre hidden>${licencesOf(metafile).replaceAll("&", "&amp;").replaceAll("<", "&lt;")}</pre>
</body>
</html>
`;
}
