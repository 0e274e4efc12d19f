// The fonts, and their slices for scripts other than Latin.
import { el } from "./dom";

export const MONO = '"Fira Code", "ENSy Scripts", ui-monospace, monospace';
export const SERIF = '"EB Garamond", "ENSy Scripts", Georgia, serif';

const SHEET = "ensy-scripts";

/** Declares the slices on the app's page. An exported one holds those that it needs. */
function declareScripts(): Promise<unknown> {
  if (import.meta.url.startsWith("blob:")) return Promise.resolve();
  const href = new URL("scripts.css", import.meta.url).href;
  const link =
    document.querySelector<HTMLLinkElement>(`#${SHEET}`) ??
    document.head.appendChild(el("link", { id: SHEET, rel: "stylesheet", href }));
  return new Promise((done) => {
    if (link.sheet) done(link);
    for (const type of ["load", "error"]) link.addEventListener(type, done);
  });
}

const declared = declareScripts();

/** A canvas draws with whatever font it has, so wait for those of its text first. */
export async function fontsLoaded(text: string): Promise<void> {
  const characters = [...new Set(text.match(/\P{ASCII}/gu))].join("");
  if (/\p{L}/u.test(characters)) await declared;
  const fonts = [`12px ${MONO}`, `16px ${SERIF}`, `italic 16px ${SERIF}`];
  await Promise.allSettled(fonts.map((font) => document.fonts.load(font, `a${characters}`)));
}

/** The rules of the fonts in use, with their files inside, for a picture that may load nothing. */
export async function embeddedFonts(): Promise<string> {
  const name = (family: string, ranges: string) => family.replaceAll('"', "") + (ranges || "U+0-10FFFF");
  const used = [...document.fonts]
    .filter(({ status }) => status === "loaded")
    .map((face) => name(face.family, face.unicodeRange));
  const rules = [...document.styleSheets]
    .flatMap((sheet) => [...sheet.cssRules])
    .filter((rule) => rule instanceof CSSFontFaceRule)
    .filter(({ style }) => /Garamond|Fira|ENSy/.test(style.fontFamily))
    .filter(({ style }) => used.includes(name(style.fontFamily, style.getPropertyValue("unicode-range"))));
  return (await Promise.all(rules.map(embedded))).join("\n");
}

async function embedded({ cssText, parentStyleSheet }: CSSFontFaceRule): Promise<string> {
  const address = cssText.match(/url\("([^"]+)"\)/)?.[1] ?? "";
  if (address.startsWith("data:")) return cssText;
  const bytes = await (
    await fetch(new URL(address, parentStyleSheet?.href ?? document.baseURI))
  ).arrayBuffer();
  const data = btoa(Array.from(new Uint8Array(bytes), (byte) => String.fromCharCode(byte)).join(""));
  return cssText.replace(address, `data:font/woff2;base64,${data}`);
}
