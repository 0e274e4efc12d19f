import { type Child, el, svg } from "../host/dom";

/** The shapes that stage/points.ts draws, in its order. */
const SHAPES = ["M6 1a5 5 0 1 0 .01 0z", "M6 0l6 6-6 6-6-6z", "M1.5 1.5h9v9h-9z", "M6 .5L12 11H0z"];

export function marker(colour: string, shape = 0): SVGElement {
  const path = svg("path", { d: SHAPES[shape % SHAPES.length], fill: colour });
  return svg("svg", { class: "marker", viewBox: "0 0 12 12", "aria-hidden": "true" }, path);
}

export function stroke(colour: string, dash: number[] = []): SVGElement {
  const line = svg("path", {
    d: "M0 6H24",
    stroke: colour,
    "stroke-width": 2,
    "stroke-dasharray": dash.join(" "),
  });
  return svg("svg", { class: "stroke", viewBox: "0 0 24 12", "aria-hidden": "true" }, line);
}

export function key(symbol: Node, ...text: Child[]): HTMLElement {
  return el("span", { className: "key" }, symbol, ...text);
}

/** A bar through evenly spaced colours, with evenly spaced ticks below it. */
export function scale(title: string, colours: string[], ticks: string[]): HTMLElement {
  return el(
    "div",
    { className: "scale" },
    el("span", {}, title),
    el("i", { style: `background: linear-gradient(90deg, ${colours.join()})` }),
    el("div", {}, ...ticks.map((tick) => el("span", {}, tick))),
  );
}
