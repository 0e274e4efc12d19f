// Where points fall on the screen, for labels and picking.
import type { Stage } from "./stage";

const REACH = 14; // pixels, within which the pointer is on a point

export class ScreenPoints {
  /** x, y in CSS pixels and depth in world units for each point; x is NaN for one that is not drawn. */
  values = new Float32Array();
  /** The point under the pointer, or -1. */
  hovered = -1;

  /** Keep `hovered` up to date, and report each click with its point, or -1. */
  listen(stage: Stage, onClick: (point: number) => void): void {
    stage.gestures.onClick = (x, y) => onClick(this.pick(x, y, REACH));
    stage.gestures.onHover = (x, y) => {
      const hovered = this.pick(x, y, REACH);
      if (hovered === this.hovered) return;
      this.hovered = hovered;
      stage.canvas.style.cursor = hovered < 0 || stage.gestures.tracing ? "" : "pointer";
      stage.invalidate();
    };
  }

  update(stage: Stage, positions: Float32Array, sizes?: Float32Array): void {
    if (this.values.length !== positions.length) this.values = new Float32Array(positions.length);
    const out = this.values;
    const [xx, xy, , xw, yx, yy, , yw, zx, zy, , zw, tx, ty, , tw] = stage.toClip.elements;
    const [, , xd, , , , yd, , , , zd, , , , td] = stage.rig.camera.matrixWorldInverse.elements;
    const [cx, cy] = [stage.width / 2, stage.height / 2];
    for (let i = 0, at = 0; at < positions.length; i++, at += 3) {
      const x = positions[at];
      const y = positions[at + 1];
      const z = positions[at + 2];
      const w = xw * x + yw * y + zw * z + tw;
      const scale = w < 0.01 || (sizes !== undefined && sizes[i] === 0) ? Number.NaN : 1 / w;
      out[at] = cx + cx * scale * (xx * x + yx * y + zx * z + tx);
      out[at + 1] = cy - cy * scale * (xy * x + yy * y + zy * z + ty);
      out[at + 2] = -(xd * x + yd * y + zd * z + td);
    }
  }

  at(index: number): Float32Array {
    return this.values.subarray(3 * index, 3 * index + 3);
  }

  /** The point nearest to (x, y) within `radius` pixels, or -1. */
  pick(x: number, y: number, radius: number): number {
    const { values } = this;
    let best = -1;
    let least = radius * radius;
    for (let at = 0; at < values.length; at += 3) {
      const dx = values[at] - x;
      const dy = values[at + 1] - y;
      if (dx * dx + dy * dy < least) {
        least = dx * dx + dy * dy;
        best = at / 3;
      }
    }
    return best;
  }

  /** The point of lowest cost in each patch of the screen, lowest first. Linear in the number of points. */
  leaders(
    width: number,
    height: number,
    cost: (index: number, depth: number) => number,
    patch = 24,
  ): number[] {
    const { values } = this;
    const columns = Math.ceil(width / patch);
    const least = new Float32Array(columns * Math.ceil(height / patch)).fill(Infinity);
    const across = 1 / patch;
    const leader = new Int32Array(least.length);
    for (let i = 0, at = 0; at < values.length; i++, at += 3) {
      const x = values[at];
      const y = values[at + 1];
      if (!(x > 0 && x < width && y > 0 && y < height)) continue;
      const cell = ((y * across) | 0) * columns + ((x * across) | 0);
      const value = cost(i, values[at + 2]);
      if (value < least[cell]) {
        least[cell] = value;
        leader[cell] = i;
      }
    }
    const cells = [...least.keys()].filter((cell) => least[cell] < Infinity);
    return cells.sort((a, b) => least[a] - least[b]).map((cell) => leader[cell]);
  }
}
