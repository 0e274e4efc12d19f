// In a still page a canvas is drawn on with a pen that writes SVG, so the scenes' own code makes the vectors.
import { still, svg } from "../host/dom";
import { paint, textStyle } from "./paint";

/** A path whose text can be read back, which that of a Path2D cannot. */
export class Outline extends Path2D {
  constructor(readonly d: string) {
    super(d);
  }
}

const recordings = new WeakMap<HTMLCanvasElement, VectorPen>();
const BASELINES: Record<string, (metrics: TextMetrics) => number> = {
  alphabetic: () => 0,
  middle: (metrics) => -metrics.alphabeticBaseline,
};

export function penFor(
  canvas: HTMLCanvasElement,
  options?: CanvasRenderingContext2DSettings,
): CanvasRenderingContext2D {
  const context = canvas.getContext("2d", options) as CanvasRenderingContext2D;
  if (!still) return context;
  if (!recordings.has(canvas)) recordings.set(canvas, new VectorPen(context));
  return recordings.get(canvas) as unknown as CanvasRenderingContext2D;
}

/** What was drawn on it with such a pen, if anything was. */
export const recordingOf = (canvas: HTMLCanvasElement) => recordings.get(canvas)?.picture();

const numbers = (...values: number[]) => values.map((value) => Number(value.toFixed(2))).join(" ");

/** The part of CanvasRenderingContext2D that the scenes use. Like it, this passes over points that are NaN. */
class VectorPen {
  fillStyle = "#000";
  strokeStyle = "#000";
  globalAlpha = 1;
  globalCompositeOperation = "source-over";
  lineWidth = 1;
  lineCap = "butt";
  lineJoin = "miter";
  font = "10px sans-serif";
  textBaseline: CanvasTextBaseline = "alphabetic";
  private dash: number[] = [];
  private ratio = 1;
  private path = "";
  private readonly marks = svg("g");

  constructor(private readonly context: CanvasRenderingContext2D) {}

  picture(): SVGSVGElement {
    const { width, height } = this.context.canvas;
    return svg(
      "svg",
      { viewBox: `0 0 ${numbers(width / this.ratio, height / this.ratio)}` },
      this.marks.cloneNode(true),
    );
  }

  /** Only ever a uniform scale. */
  setTransform(ratio: number): void {
    this.ratio = ratio;
  }

  /** Only ever of the whole canvas. */
  clearRect(): void {
    this.marks.replaceChildren();
  }

  setLineDash(dash: number[]): void {
    this.dash = dash;
  }

  measureText(text: string): TextMetrics {
    return Object.assign(this.context, { font: this.font, textBaseline: this.textBaseline }).measureText(
      text,
    );
  }

  beginPath(): void {
    this.path = "";
  }

  moveTo(x: number, y: number): void {
    this.extend("M", x, y);
  }

  lineTo(x: number, y: number): void {
    this.extend(this.path ? "L" : "M", x, y);
  }

  bezierCurveTo(...points: number[]): void {
    this.extend("C", ...points);
  }

  /** Only ever a whole circle. */
  arc(x: number, y: number, radius: number): void {
    this.moveTo(x + radius, y);
    for (const side of [-1, 1]) this.extend("A", radius, radius, 0, 0, 1, x + side * radius, y);
  }

  roundRect(x: number, y: number, width: number, height: number, radius: number): void {
    const [right, bottom, corner] = [x + width, y + height, `A${radius} ${radius} 0 0 1 `];
    this.path += `M${x + radius} ${y}H${right - radius}${corner}${right} ${y + radius}V${bottom - radius}`;
    this.path += `${corner}${right - radius} ${bottom}H${x + radius}${corner}${x} ${bottom - radius}`;
    this.path += `V${y + radius}${corner}${x + radius} ${y}`;
  }

  fillRect(x: number, y: number, width: number, height: number): void {
    this.fill({ d: `M${numbers(x, y)}h${numbers(width)}v${numbers(height)}h${numbers(-width)}z` });
  }

  fill({ d } = { d: this.path }): void {
    if (d) this.add(svg("path", { d, ...paint("fill", this.fillStyle, this.globalAlpha) }));
  }

  stroke({ d } = { d: this.path }): void {
    if (d) this.add(svg("path", { d, ...this.line() }));
  }

  fillText(text: string, x: number, y: number): void {
    this.write(text, x, y, paint("fill", this.fillStyle, this.globalAlpha));
  }

  strokeText(text: string, x: number, y: number): void {
    this.write(text, x, y, { ...this.line(), "aria-hidden": "true" });
  }

  /** Of another canvas with such a pen, at its own size. */
  drawImage(source: HTMLCanvasElement, x: number, y: number): void {
    const marks = recordingOf(source)?.firstChild;
    this.add(
      svg("g", { transform: `translate(${numbers(x, y)})`, opacity: numbers(this.globalAlpha) }, marks),
    );
  }

  private extend(command: string, ...values: number[]): void {
    if (values.every(Number.isFinite)) this.path += command + numbers(...values);
  }

  private line(): Record<string, string | number> {
    return {
      fill: "none",
      ...paint("stroke", this.strokeStyle, this.globalAlpha),
      "stroke-width": numbers(this.lineWidth),
      "stroke-linecap": this.lineCap,
      "stroke-linejoin": this.lineJoin,
      ...(this.dash.length && { "stroke-dasharray": numbers(...this.dash) }),
    };
  }

  private write(text: string, x: number, y: number, look: Record<string, string | number>): void {
    const { style } = svg("text");
    style.font = this.font;
    const baseline = y + BASELINES[this.textBaseline](this.measureText(text));
    this.add(svg("text", { x: numbers(x), y: numbers(baseline), ...textStyle(style), ...look }, text));
  }

  private add(mark: SVGElement): void {
    this.marks[this.globalCompositeOperation === "destination-over" ? "prepend" : "append"](mark);
  }
}
