// Mouse, touch and keys on a stage: turn, pan, zoom, hover and click. Enter clicks the middle.
import { clamp } from "../host/dom";
import type { Stage } from "./stage";

const TURN = 0.006; // radians a pixel
const LOOK = 0.0015;
const CLICK_SLOP = 5; // pixels
const ARROWS: Record<string, number[]> = {
  ArrowLeft: [-20, 0],
  ArrowRight: [20, 0],
  ArrowUp: [0, -20],
  ArrowDown: [0, 20],
};

export class Gestures {
  sensitivity = 1;
  /** Dragging turns the head instead of the scene. */
  looking = false;
  onClick: (x: number, y: number) => void = () => {};
  /** Called with NaN when the pointer leaves or starts to drag. */
  onHover: (x: number, y: number) => void = () => {};
  /** While set, one pointer draws instead of moving the camera. */
  tracing?: { move(x: number, y: number): void; end(): void };
  private readonly down = new Map<number, { x: number; y: number }>();
  private travelled = 0;

  constructor(private readonly stage: Stage) {
    const { canvas } = stage;
    canvas.onpointerdown = (event) => {
      if (this.locked) return;
      canvas.setPointerCapture(event.pointerId);
      this.travelled = this.down.size ? Infinity : 0;
      this.down.set(event.pointerId, { x: event.offsetX, y: event.offsetY });
      this.tracing?.move(event.offsetX, event.offsetY);
    };
    canvas.onpointermove = (event) => this.move(event);
    canvas.onpointerup = canvas.onpointercancel = (event) => {
      if (!this.down.delete(event.pointerId)) return;
      const clicked = this.travelled < CLICK_SLOP && event.button === 0 && event.type === "pointerup";
      if (this.tracing) this.tracing.end();
      else if (clicked) this.onClick(event.offsetX, event.offsetY);
      else stage.moved();
    };
    canvas.onpointerleave = ({ pointerType }) => {
      if (pointerType !== "touch") this.onHover(Number.NaN, Number.NaN); // a finger leaves with every tap
    };
    canvas.oncontextmenu = (event) => event.preventDefault();
    canvas.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
    canvas.addEventListener("keydown", (event) => this.key(event));
  }

  get locked(): boolean {
    return (this.stage.canvas.getRootNode() as ShadowRoot).pointerLockElement === this.stage.canvas;
  }

  get dragging(): boolean {
    return this.down.size > 0;
  }

  private move(event: PointerEvent): void {
    const { offsetX: x, offsetY: y } = event;
    const last = this.down.get(event.pointerId);
    if (this.locked) {
      this.drag(clamp(event.movementX, -60, 60), clamp(event.movementY, -60, 60));
      this.stage.moved();
      return;
    }
    if (!last) {
      this.onHover(x, y);
      return;
    }
    const [dx, dy] = [x - last.x, y - last.y];
    const other = [...this.down.values()].find((pointer) => pointer !== last);
    this.travelled += Math.hypot(dx, dy);
    if (this.tracing) this.tracing.move(x, y);
    else if (other) {
      const spread = Math.hypot(x - other.x, y - other.y) || 1;
      this.stage.rig.zoom(Math.hypot(last.x - other.x, last.y - other.y) / spread);
      this.pan(dx / 2, dy / 2);
    } else if (event.buttons !== 1 || event.shiftKey) this.pan(dx, dy);
    else this.drag(dx, dy);
    Object.assign(last, { x, y });
    if (this.travelled >= CLICK_SLOP) this.onHover(Number.NaN, Number.NaN);
    this.stage.invalidate();
  }

  private drag(dx: number, dy: number): void {
    const { rig } = this.stage;
    const rate = -this.sensitivity * (this.locked ? LOOK : this.looking ? 2 * LOOK : TURN);
    if (rig.flat) this.pan(dx, dy);
    else if (this.looking) rig.look(dx * rate, dy * rate);
    else rig.orbit(dx * rate, dy * rate);
  }

  private pan(dx: number, dy: number): void {
    this.stage.rig.slide(-dx * this.stage.unitsPerPixel, dy * this.stage.unitsPerPixel);
  }

  private wheel(event: WheelEvent): void {
    event.preventDefault();
    const { rig, width, height } = this.stage;
    const turn = clamp(event.deltaY * (event.deltaMode ? 30 : 1), -300, 300);
    const before = rig.pose.distance;
    if (this.looking && rig.lens !== "parallel") rig.slide(0, 0, turn * 0.015);
    else rig.zoom(Math.exp(turn * 0.0012));
    const shift = 1 - before / rig.pose.distance; // on a flat map, the point under the pointer stays there
    if (rig.flat) this.pan((event.offsetX - width / 2) * shift, (event.offsetY - height / 2) * shift);
    this.stage.moved();
  }

  private key(event: KeyboardEvent): void {
    const arrow = ARROWS[event.key];
    if (event.ctrlKey || event.metaKey) return;
    if (event.key === "Enter") this.onClick(this.stage.width / 2, this.stage.height / 2);
    if (arrow && event.shiftKey) this.pan(arrow[0], arrow[1]);
    else if (arrow) this.drag(arrow[0], arrow[1]);
    else if (["+", "=", "-"].includes(event.key)) this.stage.rig.zoom(event.key === "-" ? 1.15 : 1 / 1.15);
    else return;
    event.preventDefault();
    this.stage.moved();
  }
}
