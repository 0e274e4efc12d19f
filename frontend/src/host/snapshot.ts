// A scene made of elements and canvases as one PNG, by way of an SVG image that holds a copy of it.

import { el, svg } from "./dom";
import { download } from "./download";
import { embeddedFonts } from "./fonts";
import type { Host } from "./host";

const SCALE = 2;

export async function snapshot({ root, palette }: Host, name: string): Promise<void> {
  const { clientWidth: width, clientHeight: height } = root;
  const frame = root.parentElement?.cloneNode(true) as HTMLElement;
  const originals = root.querySelectorAll("canvas");
  for (const [i, copy] of frame.querySelectorAll("canvas").entries()) {
    copy.replaceWith(el("img", { src: originals[i].toDataURL() }));
  }
  frame.append(
    el(
      "style",
      {},
      await embeddedFonts(),
      `.root { --height: ${height}px !important } .tools { visibility: hidden }`,
    ),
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
