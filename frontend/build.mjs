// Bundles src/main.ts, with every scene, the smaller scripts and the fonts into the Python package.
import { rmSync } from "node:fs";
import { build } from "esbuild";
import { copyFonts } from "./fonts.mjs";

const outdir = "../ensy_core/ui/static";

rmSync(outdir, { recursive: true, force: true });
await build({
  entryPoints: ["src/main.ts", "src/address.ts", "src/charts.ts", "src/printer.ts"],
  outdir,
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2024",
  loader: { ".css": "text" },
  logLevel: "warning",
});
copyFonts(outdir);
