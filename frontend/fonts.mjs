// Copies the fonts into the package. Beyond Latin they come in slices, each fetched only for its own characters.
import { cpSync, readFileSync, writeFileSync } from "node:fs";

const LATIN = {
  "garamond.woff2": "eb-garamond/files/eb-garamond-latin-wght-normal.woff2",
  "garamond-italic.woff2": "eb-garamond/files/eb-garamond-latin-wght-italic.woff2",
  "fira-code.woff2": "fira-code/files/fira-code-latin-wght-normal.woff2",
  "garamond-licence.txt": "eb-garamond/LICENSE",
  "fira-code-licence.txt": "fira-code/LICENSE",
  "noto-licence.txt": "noto-sans-sc/LICENSE",
};
const EUROPEAN = /^(latin-ext|cyrillic|greek|vietnamese)$/;
const NUMBERED = /^\[\d+\]$/;
const NOTO = ["ENSy Scripts", "100 900"];
/** Each package with its family, its weights and the slices taken. A later one wins a shared character. */
const SLICED = [
  ["eb-garamond", "EB Garamond", "400 800", EUROPEAN],
  ["fira-code", "Fira Code", "300 700", EUROPEAN],
  ["noto-sans-kr", ...NOTO, NUMBERED],
  ["noto-sans-sc", ...NOTO, /^(\[\d+\]|vietnamese)$/],
  ...["arabic", "bengali", "devanagari", "hebrew", "tamil", "thai"].map((script) => [
    `noto-sans-${script}`,
    ...NOTO,
    new RegExp(`^${script}$`),
  ]),
];

const source = (path) => `node_modules/@fontsource-variable/${path}`;

/** The East Asian slices also claim each other's scripts, and symbols and emoji that the system draws better. */
function isOwn(name, range) {
  const code = Number.parseInt(range.slice(2), 16);
  const hangul = (code >= 0x3130 && code < 0x3190) || (code >= 0xac00 && code < 0xd800);
  if (hangul !== name.endsWith("kr")) return false;
  return code >= 0x2e80 && (code < 0x1f000 || code >= 0x20000) && code !== 0xfe0f && code !== 0xfffd;
}

export function copyFonts(outdir) {
  for (const [name, path] of Object.entries(LATIN)) cpSync(source(path), `${outdir}/${name}`);
  const rules = SLICED.flatMap(([name, family, weights, taken]) =>
    Object.entries(JSON.parse(readFileSync(source(`${name}/unicode.json`), "utf8"))).flatMap(
      ([slice, all]) => {
        const ranges = all.split(",").filter((range) => !NUMBERED.test(slice) || isOwn(name, range));
        if (!taken.test(slice) || !ranges.length) return [];
        const file = `${name}-${slice.replace(/[[\]]/g, "")}-wght-normal.woff2`;
        cpSync(source(`${name}/files/${file}`), `${outdir}/scripts/${file}`);
        const look = `font-family: "${family}"; font-weight: ${weights}`;
        return `@font-face { ${look}; src: url(scripts/${file}); unicode-range: ${ranges}; }\n`;
      },
    ),
  );
  writeFileSync(`${outdir}/scripts.css`, rules.join(""));
}
