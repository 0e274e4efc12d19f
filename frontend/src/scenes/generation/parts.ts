// Small pieces of the three views: lists with bars, the strip of tokens, arrowheads and the flat camera.
import { button } from "../../controls/inputs";
import { scale } from "../../controls/legend";
import { type Child, clamp, el, fill } from "../../host/dom";
import { SERIF } from "../../host/fonts";
import type { Host } from "../../host/host";
import { css, ramp } from "../../host/palette";
import { quiet } from "../../host/tokens";
import type { Passage, TokenRegion } from "../../python";
import { Stage } from "../../stage/stage";
import { type Candidate, percent, remainder } from "./data";

export type Point = [number, number];
const MOST_BITS = 20;
const LONGEST_PROMPT = 300; // tokens in the strip

/** Colours follow the bits, so that 0.1% and 0.001% differ. `shades` run from 0 bits up. */
export function bitsColour(shades: string[]): (bits: number) => string {
  const colour = ramp(shades);
  return (bits) => css(colour(clamp(bits / MOST_BITS, 0, 1)));
}

export const bitsScale = (name: string, shades: string[]) =>
  scale(name, shades, ["0", `${MOST_BITS / 2}`, `${MOST_BITS} bits`]);

/** On a picture, the likely are the boldest. */
export function chanceColour(host: Host): (p: number) => string {
  const colour = bitsColour(host.palette.sequential.toReversed());
  return (p) => colour(-Math.log2(p));
}

export const chanceScale = (host: Host) =>
  bitsScale("A response token’s surprisal", host.palette.sequential.toReversed());

/** A line of a list: text, a value, and a bar behind them that is `share` long. */
export function entry(text: Child, value: string, share: number, colour = "var(--accent)"): HTMLElement {
  const style = `--share: ${100 * share}%; --tint: ${colour}`;
  return el("div", { className: "entry mono", style }, el("span", {}, text), el("b", {}, value));
}

/** The model's probabilities. Where a sampler differs, its own follow them, and what it cuts is a ghost. */
export function distribution(list: Candidate[], labels: Passage["labels"]): HTMLElement[] {
  const plain = list.every(({ p, q }) => p === q);
  const line = (text: Child, p: number, q: number, colour?: string) => {
    const value = plain ? percent(p) : `${percent(p)} → ${q ? percent(q) : "cut"}`;
    const made = entry(text, value, q, colour);
    made.style.setProperty("--own", `${plain ? 0 : 100 * p}%`);
    made.classList.toggle("ghost", !plain && !q);
    return made;
  };
  const named = list.filter(({ p, q }) => p + q > 0).map(({ id, p, q }) => line(labels[id], p, q));
  return [...named, line(el("i", {}, "other"), remainder(list, "p"), remainder(list, "q"), "var(--faint)")];
}

export const oneLine = (text: string) => quiet(text.replaceAll("\n", "↵").replace(/^ /, "␣"));
export const title = (text: string) => el("h2", {}, text);
export const remark = (text: string) => el("p", { className: "muted" }, text);

/** The prompt as its tokens, then the response's, coloured by probability. Clicking one plays up to it. */
export class Strip {
  private readonly prompt = el("span");
  private readonly response = el("span");
  private readonly tokens = el("div", { className: "tokens mono", dir: "auto" }, this.prompt, this.response);
  private readonly notes = el("div", { className: "notes", role: "note" });
  readonly element = el("div", { className: "strip" }, this.tokens, this.notes);
  private passage?: Passage;

  constructor(
    private readonly host: Host,
    private readonly onPick: (step: number) => void,
  ) {
    const unfold = button("Surprisal", () => host.go({ reading: "true" }), "Unfold the text, token by token");
    if (host.live) this.tokens.after(unfold);
  }

  show(passage: Passage, chances: ArrayLike<number>, step: number, live: boolean): void {
    const colour = chanceColour(this.host);
    const said = Array.from(passage.response_ids, (id, at) =>
      el(
        live ? "button" : "span",
        {
          className: at < step ? "token said" : "token unsaid",
          style: `--tint: ${colour(chances[at])}`,
          onclick: () => live && this.onPick(at + 1 === step ? at : at + 1),
        },
        passage.labels[id],
        el("small", {}, percent(chances[at])),
      ),
    );
    fill(this.response, ...said);
    if (passage !== this.passage) this.open(passage);
    const next = said[Math.min(step, said.length - 1)];
    this.tokens.scrollTop = next ? next.offsetTop - 26 : this.tokens.scrollHeight;
  }

  private open(passage: Passage): void {
    this.passage = passage;
    const earlier = passage.prompt_ids.length - LONGEST_PROMPT;
    const tokens = Array.from(passage.prompt_ids.slice(-LONGEST_PROMPT), (id) =>
      el("span", { className: "token", title: `token ${id}` }, passage.labels[id]),
    );
    fill(this.prompt, earlier > 0 && el("i", {}, `${earlier} earlier tokens … `), ...tokens);
    fill(this.notes, passage.notes.join(" "));
  }
}

/** A stage that pans and zooms over a flat picture. */
export function flatStage(host: Host, description: string): Stage {
  const stage = new Stage(host, { x: 0, y: 0, z: 0, yaw: 0, pitch: 0, distance: 10 }, description, true);
  Object.assign(stage.rig, { flat: true, lens: "parallel", reach: [0.6, 60] });
  return stage;
}

/** Takes a pixel of the picture as it is at home to where the camera shows it now. */
export function flatView(stage: Stage) {
  const zoom = stage.rig.home.distance / stage.rig.pose.distance;
  const [x, y] = stage.project([0, 0, 0]);
  return {
    zoom,
    x: (at: number) => x + (at - stage.width / 2) * zoom,
    y: (at: number) => y + (at - stage.height / 2) * zoom,
  };
}

/** By some of its tokens, in italics, where there is room. */
export function nameRegion(stage: Stage, { examples }: TokenRegion, [x, y]: Point, plate = false): void {
  const style = { colour: stage.host.palette.ink, alpha: 0.7, font: `italic 16px ${SERIF}`, gap: 0, plate };
  [0, -20, 20].some((shift) => stage.labels.place(examples.join(", "), x, y + shift, style));
}

/** A line through the points, ending in an arrowhead `head` pixels long. */
export function arrow(pen: CanvasRenderingContext2D, points: Point[], colour: string, head: number): void {
  const [[fromX, fromY], [x, y]] = points.slice(-2);
  const length = Math.hypot(x - fromX, y - fromY) || 1;
  const [dx, dy] = [((x - fromX) / length) * head, ((y - fromY) / length) * head];
  pen.strokeStyle = pen.fillStyle = colour;
  pen.beginPath();
  for (const point of points.slice(0, -1)) pen.lineTo(...point);
  pen.lineTo(x - 0.9 * dx, y - 0.9 * dy);
  pen.stroke();
  pen.beginPath();
  pen.moveTo(x, y);
  pen.lineTo(x - dx - 0.42 * dy, y - dy + 0.42 * dx);
  pen.lineTo(x - dx + 0.42 * dy, y - dy - 0.42 * dx);
  pen.fill();
}

export function dot(
  pen: CanvasRenderingContext2D,
  [x, y]: Point,
  radius: number,
  colour: string,
  rim?: string,
) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fillStyle = colour;
  pen.fill();
  if (!rim) return;
  Object.assign(pen, { strokeStyle: rim, lineWidth: 1.5 });
  pen.stroke();
}

/** Level at both ends, and even in x, so that its height at any x is a smoothstep. */
export function curve(pen: CanvasRenderingContext2D, [fromX, fromY]: Point, [x, y]: Point): void {
  pen.bezierCurveTo((2 * fromX + x) / 3, fromY, (fromX + 2 * x) / 3, y, x, y);
}

export function ribbon(
  pen: CanvasRenderingContext2D,
  left: number,
  right: number,
  [from, to]: Point,
  thickness: number,
) {
  pen.beginPath();
  pen.moveTo(left, from);
  curve(pen, [left, from], [right, to]);
  pen.lineTo(right, to + thickness);
  curve(pen, [right, to + thickness], [left, from + thickness]);
  pen.fill();
}
