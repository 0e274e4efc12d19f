// A scene made of elements and canvases as one PNG, by way of an SVG image that holds a copy of it.
import { el, svg } from "./dom";
import { download } from "./download";
import type { Host } from "./host";

const FONTS = [
  ["EB Garamond", "normal", "garamond"],
  ["EB Garamond", "italic", "garamond-italic"],
  ["Fira Code", "normal", "fira-code"],
];
const SCALE = 2;

/** An image may load nothing, so the fonts go inside it. */
async function fontFace([family, style, file]: string[]): Promise<string> {
  const bytes = await (await fetch(new URL(`${file}.woff2`, import.meta.url))).arrayBuffer();
  const data = btoa(Array.from(new Uint8Array(bytes), (byte) => String.fromCharCode(byte)).join(""));
  return `@font-face { font-family: "${family}"; font-style: ${style}; font-weight: 300 800; src: url(data:font/woff2;base64,${data}) }`;
}

export async function snapshot({ root, palette }: Host, name: string): Promise<void> {
  const { clientWidth: width, clientHeight: height } = root;
  const frame = root.parentElement?.cloneNode(true) as HTMLElement;
  const originals = root.querySelectorAll("canvas");
  for (const [i, copy] of frame.querySelectorAll("canvas").entries()) {
    copy.replaceWith(el("img", { src: originals[i].toDataURL() }));
  }
  const faces = await Promise.all(FONTS.map((font) => fontFace(font).catch(() => "")));
  frame.append(
    el("style", {}, ...faces, `.root { --height: ${height}px !important } .tools { visibility: hidden }`),
  );
  const picture = svg("svg", { width, height }, svg("foreignObject", { width, height }, frame));
  const image = el("img", {
    src: `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(picture))}`,
  });
  await image.decode();
  const canvas = new OffscreenCanvas(SCALE * (width + 24), SCALE * (height + 24));
  const pen = canvas.getContext("2d") as OffscreenCanvasRenderingContext2D;
  pen.fillStyle = palette.background;
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.drawImage(image, SCALE * 12, SCALE * 12, SCALE * width, SCALE * height);
  download(name, await canvas.convertToBlob());
}
