// CSS colours, gradients and fonts as the plain SVG attributes that any vector editor reads.
import { svg } from "../host/dom";

type Attributes = Record<string, string | number>;

const colours = new Map<string, [string, number]>();
let serial = 0;

export const freshId = () => `ensy-${++serial}`;

/** "#rrggbb" and the opacity, of any CSS colour. */
function parsed(colour: string): [string, number] {
  if (!colours.has(colour)) {
    const pen = new OffscreenCanvas(1, 1).getContext("2d") as OffscreenCanvasRenderingContext2D;
    pen.fillStyle = `color(from ${colour} srgb r g b / alpha)`;
    const [r, g, b, alpha = 1] = (String(pen.fillStyle).match(/[\d.]+(?:e-\d+)?/g) ?? []).map(Number);
    const hex = [r, g, b].map((value) =>
      Math.round(255 * value)
        .toString(16)
        .padStart(2, "0"),
    );
    colours.set(colour, [`#${hex.join("")}`, alpha]);
  }
  return colours.get(colour) as [string, number];
}

export const isClear = (colour: string) => parsed(colour)[1] === 0;

export function paint(use: "fill" | "stroke", colour: string, alpha = 1): Attributes {
  const [hex, own] = parsed(colour);
  return { [use]: hex, ...(own * alpha < 1 && { [`${use}-opacity`]: (own * alpha).toFixed(3) }) };
}

export function textStyle({ fontFamily, fontSize, fontWeight, fontStyle }: CSSStyleDeclaration): Attributes {
  return {
    "font-family": fontFamily,
    "font-size": fontSize,
    "font-weight": fontWeight,
    "font-style": fontStyle,
    "xml:space": "preserve",
  };
}

/** A computed linear-gradient() over this box, plain or repeating. */
export function gradient(css: string, { x, y, width, height }: DOMRect): SVGElement {
  const angle = (Number(css.match(/([\d.]+)deg/)?.[1] ?? 180) * Math.PI) / 180;
  const [dx, dy] = [Math.sin(angle), -Math.cos(angle)];
  const whole = Math.abs(width * dx) + Math.abs(height * dy);
  const found = [...css.matchAll(/((?:rgba?|color)\([^)]*\))(?: (-?[\d.e-]+)(%|px))?/g)];
  let reached = 0; // pixels; a stop never lies before an earlier one
  const stops = found.map(([, colour, value, unit], at) => {
    const share = unit ? Number(value) / 100 : at / (found.length - 1);
    reached = Math.max(reached, unit === "px" ? Number(value) : share * whole);
    return { colour: parsed(colour), reached };
  });
  const repeats = css.startsWith("repeating");
  const length = repeats ? reached : whole;
  const [x1, y1] = [x + (width - dx * whole) / 2, y + (height - dy * whole) / 2];
  const line = { x1, y1, x2: x1 + dx * length, y2: y1 + dy * length };
  return svg(
    "linearGradient",
    { id: freshId(), gradientUnits: "userSpaceOnUse", spreadMethod: repeats ? "repeat" : "pad", ...line },
    ...stops.map(({ colour: [hex, alpha], reached }) =>
      svg("stop", { offset: reached / length, "stop-color": hex, "stop-opacity": alpha }),
    ),
  );
}
