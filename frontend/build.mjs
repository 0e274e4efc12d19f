// Bundles src/main.ts, with every scene, the smaller scripts and the fonts into the Python package.
import { cpSync, rmSync } from "node:fs";
import { build } from "esbuild";

const outdir = "../ensy_core/ui/static";
const fonts = {
  "garamond.woff2": "eb-garamond/files/eb-garamond-latin-wght-normal.woff2",
  "garamond-italic.woff2": "eb-garamond/files/eb-garamond-latin-wght-italic.woff2",
  "fira-code.woff2": "fira-code/files/fira-code-latin-wght-normal.woff2",
  "garamond-licence.txt": "eb-garamond/LICENSE",
  "fira-code-licence.txt": "fira-code/LICENSE",
};

rmSync(outdir, { recursive: true, force: true });
await build({
  entryPoints: ["src/main.ts", "src/address.ts", "src/charts.ts", "src/printer.ts"],
  outdir,
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2022",
  loader: { ".css": "text" },
  logLevel: "warning",
});
for (const [name, source] of Object.entries(fonts)) {
  cpSync(`node_modules/@fontsource-variable/${source}`, `${outdir}/${name}`);
}
