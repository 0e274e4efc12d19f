import { el } from "../../host/dom";
import type { Palette } from "../../host/palette";
import { penFor } from "../../still/pen";

const SIZE = 240;
const SCALE = SIZE / 2 / 17;

/** A layout seen from the front, far points fainter. */
export function preview(
  positions: Float32Array,
  codes: ArrayLike<number> | null,
  palette: Palette,
): HTMLElement {
  const canvas = el("canvas", { width: SIZE, height: SIZE, ariaHidden: "true" });
  const pen = penFor(canvas);
  for (let i = 0; i < positions.length / 3; i++) {
    const [x, y, z] = positions.subarray(3 * i, 3 * i + 3);
    pen.fillStyle = palette.categories[(codes?.[i] ?? 0) % palette.categories.length];
    pen.globalAlpha = Math.min(1, Math.max(0.3, 0.7 + z / 30));
    pen.beginPath();
    pen.arc(SIZE / 2 + x * SCALE, SIZE / 2 - y * SCALE, 2.6, 0, 2 * Math.PI);
    pen.fill();
  }
  return canvas;
}
