// One head's weights, drawn as arcs over the text and as a matrix.
import { el, svg } from "../../host/dom";

export interface Weights {
  size: number;
  at(query: number, key: number): number;
  /** From 0 to 1, as it is drawn. */
  shade(query: number, key: number): number;
}

const MOST_ARCS = 600;
const FAINTEST = 0.06;
const ROOM = 8.6; // pixels for a character of a token

/** `colours` are pixels as an ImageData holds them. */
export function matrix({ size, shade }: Weights, colours: Uint32Array, pixels: number): HTMLCanvasElement {
  const zoom = Math.ceil(pixels / size);
  const side = zoom * size;
  const values = new Uint32Array(side * side);
  for (let query = 0; query < size; query++) {
    const start = query * zoom * side;
    for (let key = 0; key < size; key++) {
      const colour = colours[Math.round(shade(query, key) * (colours.length - 1))];
      values.fill(colour, start + key * zoom, start + (key + 1) * zoom);
    }
    for (let line = 1; line < zoom; line++) values.copyWithin(start + line * side, start, start + side);
  }
  const image = new ImageData(new Uint8ClampedArray(values.buffer), side);
  const canvas = el("canvas", { width: side, height: side });
  canvas.getContext("2d", { willReadFrequently: true })?.putImageData(image, 0, 0);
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
