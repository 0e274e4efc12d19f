// Where points fall on the screen, for labels and picking.
import type { Stage } from "./stage";

export class ScreenPoints {
  /** x, y in CSS pixels and depth in world units for each point; x is NaN for one that is not drawn. */
  values = new Float32Array();

  update(stage: Stage, positions: Float32Array, sizes?: Float32Array): void {
    if (this.values.length !== positions.length) this.values = new Float32Array(positions.length);
    const [out, m, v] = [this.values, stage.toClip.elements, stage.rig.camera.matrixWorldInverse.elements];
    const [cx, cy] = [stage.width / 2, stage.height / 2];
    for (let i = 0, at = 0; at < positions.length; i++, at += 3) {
      const x = positions[at];
      const y = positions[at + 1];
      const z = positions[at + 2];
      const w = m[3] * x + m[7] * y + m[11] * z + m[15];
      const hidden = w < 0.01 || (sizes !== undefined && sizes[i] === 0);
      out[at] = hidden ? Number.NaN : cx + (cx * (m[0] * x + m[4] * y + m[8] * z + m[12])) / w;
      out[at + 1] = cy - (cy * (m[1] * x + m[5] * y + m[9] * z + m[13])) / w;
      out[at + 2] = -(v[2] * x + v[6] * y + v[10] * z + v[14]);
    }
  }

  at(index: number): Float32Array {
    return this.values.subarray(3 * index, 3 * index + 3);
  }

  /** The point nearest to (x, y) within `radius` pixels, or -1. */
  pick(x: number, y: number, radius: number): number {
    const { values } = this;
    let [best, least] = [-1, radius * radius];
    for (let at = 0; at < values.length; at += 3) {
      const distance = (values[at] - x) ** 2 + (values[at + 1] - y) ** 2;
      if (distance < least) [best, least] = [at / 3, distance];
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
    const leader = new Int32Array(least.length);
    for (let i = 0, at = 0; at < values.length; i++, at += 3) {
      const x = values[at];
      const y = values[at + 1];
      if (!(x > 0 && x < width && y > 0 && y < height)) continue;
      const cell = Math.floor(y / patch) * columns + Math.floor(x / patch);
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
