// One head's weights, drawn as arcs over the text and as a matrix.
import { el, svg } from "../../host/dom";
import type { Rgb } from "../../host/palette";

export interface Weights {
  size: number;
  at(query: number, key: number): number;
  /** From 0 to 1, as it is drawn. */
  shade(query: number, key: number): number;
}

const MOST_ARCS = 600;
const FAINTEST = 0.06;
const ROOM = 8.6; // pixels for a character of a token

export function matrix({ size, shade }: Weights, colours: Rgb[], pixels: number): HTMLCanvasElement {
  const zoom = Math.ceil(pixels / size);
  const side = zoom * size;
  const image = new ImageData(side, side);
  for (let y = 0; y < side; y++)
    for (let x = 0; x < side; x++) {
      const colour =
        colours[Math.round(shade(Math.floor(y / zoom), Math.floor(x / zoom)) * (colours.length - 1))];
      const at = 4 * (y * side + x);
      for (let channel = 0; channel < 3; channel++) image.data[at + channel] = 255 * colour[channel];
      image.data[at + 3] = 255;
    }
  const canvas = el("canvas", { width: side, height: side });
  canvas.getContext("2d")?.putImageData(image, 0, 0);
  return canvas;
}

/** The text in a row, with an arc from each token to those that it looks at. `query`'s own stand out. */
export function arcs(
  { size, shade }: Weights,
  tokens: string[],
  query: number,
  onPick: (query: number) => void,
): HTMLElement {
  const widths = tokens.map((token) => 12 + ROOM * [...token].length);
  let total = 0;
  const middles = widths.map((width) => {
    total += width;
    return total - width / 2;
  });
  const strong: number[][] = [];
  for (let from = 0; from < size; from++)
    for (let to = 0; to < size; to++)
      if (shade(from, to) > FAINTEST) strong.push([from, to, shade(from, to) ** 2]);
  const drawn = strong
    .sort((a, b) => +(b[0] === query) - +(a[0] === query) || b[2] - a[2])
    .slice(0, MOST_ARCS);
  const paths = drawn.toReversed().map(([from, to, weight]) => {
    const [start, end] = [middles[from] + (from < to ? 4 : -4), middles[to] + (from < to ? -4 : 4)];
    const rise = from === to ? 22 : 24 + 106 * Math.sqrt(Math.abs(end - start) / Math.min(total, 1500));
    const top = 100 - Math.min(rise, 130);
    return svg("path", {
      d: `M${start} 100C${start} ${top} ${end} ${top} ${end} 100`,
      class: from === query ? "own" : "",
      "stroke-width": 0.8 + 5 * weight,
      opacity: from === query ? 0.35 + 0.65 * weight : 0.1 + 0.45 * weight,
    });
  });
  const words = tokens.map((token, at) =>
    el(
      "button",
      {
        className: at === query ? "link chosen" : "link",
        style: `flex: ${widths[at]} 0 0; --share: ${45 * shade(query, at) ** 2}%`,
        tabIndex: at === query ? 0 : -1,
        onclick: () => onPick(at),
        onkeydown: ({ key }) =>
          /^Arrow(Left|Right)$/.test(key) && onPick(at + (key === "ArrowLeft" ? -1 : 1)),
      },
      token,
    ),
  );
  return el(
    "div",
    { style: `min-width: ${total}px` },
    svg("svg", { viewBox: `0 0 ${total} 100`, preserveAspectRatio: "none", "aria-hidden": "true" }, ...paths),
    el("div", { className: "words mono" }, ...words),
  );
}
