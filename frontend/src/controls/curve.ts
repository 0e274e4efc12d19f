import { svg } from "../host/dom";

export interface Line {
  /** Spread evenly from the left edge to the right. */
  values: ArrayLike<number>;
  colour: string;
  dash?: string;
  width?: number;
}

/** A small chart that stretches to its box. `mark` is a fraction of the width; a rule is drawn at zero. */
export function curves(lines: Line[], [low, high]: number[], mark?: number): SVGElement {
  const y = (value: number) => (97 - (94 * (value - low)) / (high - low || 1)).toFixed(2);
  const path = (d: string, stroke: string, width = 1, dash = "") =>
    svg("path", { d, style: `stroke: ${stroke}`, "stroke-width": width, "stroke-dasharray": dash });
  const through = (values: ArrayLike<number>) =>
    Array.from(
      values,
      (value, i) => `${i ? "L" : "M"}${(100 * i) / (values.length - 1 || 1)} ${y(value)}`,
    ).join("");
  return svg(
    "svg",
    { class: "curves", viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": "true" },
    low < 0 && high > 0 && path(`M0 ${y(0)}H100`, "var(--faint)"),
    mark !== undefined && path(`M${100 * mark} 0V100`, "var(--faint)"),
    ...lines.map(({ values, colour, dash, width = 1.7 }) => path(through(values), colour, width, dash)),
  );
}
