// What a steered view adds: the strength's slider, each side's name, and three texts with their costs.
import type { ScrubberOptions } from "../../controls/scrubber";
import { type Child, el, fixed } from "../../host/dom";
import { type Sides, STRENGTH, STRENGTHS, type SteeringCost } from "../../python";

export const STRENGTH_SLIDER: Omit<ScrubberOptions, "onInput"> = {
  label: "Strength",
  min: STRENGTHS[0],
  max: STRENGTHS[1],
  step: STRENGTHS[2],
  value: STRENGTH,
  format: (value) => fixed(value, 1, true),
};
const TEXTS = { plain: "Plain", random: "Random direction", steered: "Steered" };

export const near = (one: number, other: number) => Math.abs(one - other) < 1e-6;

export function sideName({ titles, steered }: Sides<unknown>, index: number): string {
  const parts = ["AB"[index], new Set(titles).size > 1 && titles[index], steered?.names[index]];
  return parts.filter(Boolean).join(" · ");
}

export function costs(cost: SteeringCost | null): Child[] {
  return Object.entries(TEXTS).map(([steering, name]) => {
    const found = cost?.texts.find((each) => each.steering === steering);
    const away = found && steering !== "plain" ? ` · ${fixed(found.divergence, 2)} bits from plain` : "";
    return el(
      "div",
      { className: steering },
      el("b", {}, name),
      found && el("small", {}, ` perplexity ${fixed(found.perplexity, 0)}${away}`),
      el("p", { dir: "auto" }, found ? `…${found.text.replace(/\n+/g, " ↵ ")}` : "Writing…"),
    );
  });
}
