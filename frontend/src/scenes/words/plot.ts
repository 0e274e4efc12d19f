// Words as labelled dots on a 2D canvas. A word that is in two figures in a row glides from one to the next.

import { el } from "../../host/dom";
import { MONO } from "../../host/fonts";
import type { Host } from "../../host/host";
import { Labels } from "../../stage/labels";
import { Tween } from "../../stage/tween";
import { Outline, penFor } from "../../still/pen";
import { goTo } from "./parts";

export interface Mark {
  label: string;
  colour: string;
  /** Larger, and labelled in its own colour. */
  strong?: boolean;
  hollow?: boolean;
}

export interface Sheet {
  pen: CanvasRenderingContext2D;
  labels: Labels;
  width: number;
  height: number;
}

export interface Figure {
  description: string;
  marks: Mark[];
  /** Whether a few labels with no room beside their dots may stand off on a line. */
  leaders?: boolean;
  /** x and y of each mark, in pixels. */
  places(width: number, height: number): number[];
  /** What lies under the marks; `at` is where they are now. */
  backdrop(sheet: Sheet, at: Float32Array): void;
}

const MOST_LABELS = 400; // that are tried in a frame
const REACH = 14; // pixels from a dot within which it is picked

export class WordPlot {
  private readonly canvas = el("canvas", { role: "img" });
  readonly element = el("div", { className: "plot" }, this.canvas);
  readonly labels: Labels;
  onHover: (label?: string) => void = (label) => this.highlight(label);
  private readonly pen = penFor(this.canvas);
  private readonly tween = new Tween();
  private figure?: Figure;
  private hovered?: string;
  private frame = 0;

  constructor(private readonly host: Host) {
    this.labels = new Labels(this.pen, host.palette.background);
    Object.assign(this.element, { plot: this }); // for the browser tests
    const observer = new ResizeObserver(() => this.figure && this.show(this.figure, 0));
    observer.observe(this.element);
    host.signal.addEventListener("abort", () => observer.disconnect());
    this.canvas.onpointermove = (event) => this.onHover(this.pick(event));
    this.canvas.onpointerleave = () => this.onHover();
    this.canvas.onclick = (event) => {
      const word = this.pick(event);
      if (word !== undefined) goTo(host, word);
    };
  }

  show(figure: Figure, seconds = 0.55): void {
    const target = Float32Array.from(figure.places(this.element.clientWidth, this.element.clientHeight));
    const before = new Map(this.figure?.marks.map((mark, i) => [mark.label, i]));
    const from = target.map((value, i) => {
      const was = before.get(figure.marks[i >> 1].label) ?? before.get(figure.marks[0].label);
      return was === undefined ? value : this.tween.values[2 * was + (i & 1)];
    });
    this.figure = figure;
    this.canvas.ariaLabel = figure.description;
    this.tween.to(target, seconds, from);
    this.draw();
  }

  highlight(label?: string): void {
    if (label === this.hovered) return;
    this.hovered = label;
    this.canvas.style.cursor = label === undefined || !this.host.live ? "" : "pointer";
    this.canvas.title = label ?? ""; // in a crowd there may be no room for its label
    this.draw();
  }

  private pick({ offsetX: x, offsetY: y }: MouseEvent): string | undefined {
    const marks = this.figure?.marks ?? [];
    const under = this.labels.placed.find(
      (b) => x >= b.x && x < b.x + b.width && y >= b.y && y < b.y + b.height,
    );
    if (under && marks.some((mark) => mark.label === under.text)) return under.text;
    const at = this.tween.values;
    const distances = marks.map((_, i) => Math.hypot(at[2 * i] - x, at[2 * i + 1] - y));
    return marks[distances.indexOf(Math.min(REACH, ...distances))]?.label;
  }

  private draw(): void {
    const { pen, labels, figure, canvas } = this;
    const { clientWidth: width, clientHeight: height } = this.element;
    cancelAnimationFrame(this.frame);
    if (!figure || !width) return;
    if (this.tween.advance()) this.frame = requestAnimationFrame(() => this.draw());
    const ratio = Math.max(2, devicePixelRatio); // a saved picture is at twice the size
    Object.assign(canvas, { width: width * ratio, height: height * ratio });
    pen.setTransform(ratio, 0, 0, ratio, 0, 0);
    pen.clearRect(0, 0, width, height);
    labels.begin(width, height, ratio);
    const at = this.tween.values;
    figure.backdrop({ pen, labels, width, height }, at);
    pen.globalAlpha = 1;
    for (const [i, mark] of figure.marks.entries()) this.dot(mark, at[2 * i], at[2 * i + 1]);
    const { ink, accent } = this.host.palette;
    const write = ({ label, colour, strong }: Mark, i: number, leader: boolean) =>
      labels.place(label, at[2 * i], at[2 * i + 1], {
        colour: label === this.hovered ? accent : strong ? colour : ink,
        font: strong ? `600 13px ${MONO}` : `12px ${MONO}`,
        gap: strong ? 11 : 8,
        leader,
      });
    const crowded = [...figure.marks.entries()].filter(([i, mark]) =>
      mark.label === this.hovered ? !write(mark, i, true) : i < MOST_LABELS && !write(mark, i, !!mark.strong),
    );
    for (const [i, mark] of crowded.slice(0, figure.leaders ? width / 40 : 0)) write(mark, i, true);
  }

  private dot({ label, colour, strong, hollow }: Mark, x: number, y: number): void {
    const radius = strong ? 5.5 : 3.2;
    this.pen.beginPath();
    this.pen.arc(x, y, radius + (label === this.hovered ? 2 : 0), 0, 7);
    const fillStyle = hollow ? this.host.palette.background : colour;
    Object.assign(this.pen, { fillStyle, strokeStyle: colour, lineWidth: 1.4 });
    this.pen.fill();
    if (hollow) this.pen.stroke();
    this.labels.reserve({
      x: x - radius + 1,
      y: y - radius + 1,
      width: 2 * radius - 2,
      height: 2 * radius - 2,
    });
  }
}

export function line(
  { pen }: Sheet,
  path: string,
  strokeStyle: string,
  alpha = 1,
  dash: number[] = [],
): void {
  Object.assign(pen, { strokeStyle, globalAlpha: alpha, lineWidth: 1 });
  pen.setLineDash(dash);
  pen.stroke(new Outline(path));
  pen.setLineDash([]);
}
