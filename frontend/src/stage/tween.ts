import { reducedMotion } from "../host/dom";

/** An array that eases to new values. */
export class Tween {
  values = new Float32Array();
  /** Where the present move began. */
  from = new Float32Array();
  target: Float32Array = new Float32Array();
  private began: number | undefined;
  private seconds = 0;

  /** Start from `from`, or from the present values. With another length, or in no time, it jumps. */
  to(target: Float32Array, seconds = 1, from: Float32Array = this.values): void {
    const possible = from.length === target.length;
    this.from = (possible ? from : target).slice();
    this.values = this.from.slice();
    this.target = target;
    this.seconds = possible && !reducedMotion() ? seconds : 0;
    this.began = performance.now();
  }

  /** True if the values changed. */
  advance(): boolean {
    if (this.began === undefined) return false;
    const t = this.seconds ? Math.min(1, (performance.now() - this.began) / 1000 / this.seconds) : 1;
    const eased = 1 - (1 - t) ** 3 * (1 + 2 * t); // leaves at once, lands softly
    const { values, from, target } = this;
    if (t < 1) for (let i = 0; i < values.length; i++) values[i] = from[i] + (target[i] - from[i]) * eased;
    else {
      values.set(target);
      this.began = undefined;
    }
    return true;
  }
}
