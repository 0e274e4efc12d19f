// The points seen from above, with the camera's place and heading.
import { el } from "../../host/dom";
import { css } from "../../host/palette";
import type { PointCloud } from "../../stage/points";
import type { Stage } from "../../stage/stage";

const SIZE = 208; // device pixels
const SCALE = SIZE / 2 / 21;
const MOST = 1500; // points drawn

export class Minimap {
  readonly element = el("canvas", { className: "minimap", width: SIZE, height: SIZE, ariaHidden: "true" });
  /** Set when the points have moved or changed colour. */
  stale = true;
  private readonly dots = el("canvas", { width: SIZE, height: SIZE });

  constructor(private readonly stage: Stage) {}

  draw(positions: Float32Array, cloud: PointCloud): void {
    if (this.stale) this.drawDots(positions, cloud);
    const pen = this.element.getContext("2d") as CanvasRenderingContext2D;
    const { eye, pose, fov } = this.stage.rig;
    const within = Math.min(SCALE, (SIZE / 2 - 10) / Math.hypot(eye.x, eye.z)); // from afar, it sits on the rim
    const [x, y] = [SIZE / 2 + eye.x * within, SIZE / 2 + eye.z * within];
    const [heading, half] = [-Math.PI / 2 - pose.yaw, (fov * Math.PI) / 360];
    pen.clearRect(0, 0, SIZE, SIZE);
    pen.drawImage(this.dots, 0, 0);
    pen.fillStyle = this.stage.host.palette.ink;
    for (const [alpha, radius, spread] of [
      [0.14, 70, half],
      [1, 5, Math.PI],
    ]) {
      pen.globalAlpha = alpha;
      pen.beginPath();
      pen.moveTo(x, y);
      pen.arc(x, y, radius, heading - spread, heading + spread);
      pen.fill();
    }
  }

  private drawDots(positions: Float32Array, { tints, sizes }: PointCloud): void {
    const pen = this.dots.getContext("2d") as CanvasRenderingContext2D;
    pen.clearRect(0, 0, SIZE, SIZE);
    for (let i = 0; i < sizes.length; i += Math.ceil(sizes.length / MOST)) {
      if (!sizes[i]) continue;
      pen.fillStyle = css(tints.subarray(3 * i, 3 * i + 3));
      pen.fillRect(
        SIZE / 2 + positions[3 * i] * SCALE - 1,
        SIZE / 2 + positions[3 * i + 2] * SCALE - 1,
        3,
        3,
      );
    }
    this.stale = false;
  }
}
