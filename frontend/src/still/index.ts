// What a standalone page gives back once it is drawn: itself as SVG if it is a still one.

import { still } from "../host/dom";
import { embeddedFonts } from "../host/fonts";
import { pageAsSvg } from "./trace";

const FRAMES = 4; // for sizes to be observed, and what they change to be drawn

export async function finished(): Promise<string | undefined> {
  if (!still) return;
  await document.fonts.ready;
  for (let frame = 0; frame < FRAMES; frame++) await new Promise(requestAnimationFrame);
  return pageAsSvg(await embeddedFonts());
}
