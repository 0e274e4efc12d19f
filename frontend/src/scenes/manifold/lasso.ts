// Drawing a shape on the picture. Python finds the points inside it.
import type { Stage } from "../../stage/stage";

export type Tool = "lasso" | "box";
type Xy = [number, number];

const MOST_CORNERS = 40;

export class Lasso {
  private tool?: Tool;
  private path: Xy[] = [];

  /** `onDone` gets the shape as the address holds it, or nothing if it was only a click. */
  constructor(
    private readonly stage: Stage,
    private readonly onDone: (shape?: string) => void,
  ) {}

  take(tool?: Tool): void {
    this.tool = tool;
    this.path = [];
    this.stage.element.classList.toggle("drawing", Boolean(tool));
    this.stage.gestures.tracing = tool && {
      move: (x, y) => this.path.push([x, y]),
      end: () => this.finish(),
    };
    this.stage.invalidate();
  }

  draw(): void {
    const { pen, host } = this.stage;
    if (!this.path.length) return;
    Object.assign(pen, { strokeStyle: host.palette.accent, fillStyle: host.palette.accent, lineWidth: 1.5 });
    pen.beginPath();
    for (const corner of this.corners()) pen.lineTo(...corner);
    pen.closePath();
    pen.stroke();
    pen.globalAlpha = 0.1;
    pen.fill();
    pen.globalAlpha = 1;
  }

  private corners(): Xy[] {
    const { path } = this;
    const [[left, top], [right, bottom]] = [path[0], path[path.length - 1]];
    if (this.tool === "lasso") return path.filter((_, i) => i % Math.ceil(path.length / MOST_CORNERS) === 0);
    return [
      [left, top],
      [right, top],
      [right, bottom],
      [left, bottom],
    ];
  }

  private finish(): void {
    const { width, height, toClip } = this.stage;
    const corners = this.path.length > 1 ? this.corners() : [];
    const camera = [0, 1, 3].flatMap((row) => [0, 4, 8, 12].map((column) => toClip.elements[row + column]));
    const clipped = corners.flatMap(([x, y]) => [(2 * x) / width - 1, 1 - (2 * y) / height]);
    const numbers = [...camera.map((each) => each.toPrecision(6)), ...clipped.map((each) => each.toFixed(3))];
    this.take();
    this.onDone(corners.length > 2 ? numbers.map(Number).join("_") : undefined);
  }
}
