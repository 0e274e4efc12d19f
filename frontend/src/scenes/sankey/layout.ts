// Where a swarm's bands and particles go. Heights are shares of the picture's.
import { type Band, MOST_ROWS, type Swarm } from "../../python";

export type Order = "probability" | "id";
/** Bands a column at most, so that the array of their tops keeps its shape and can be tweened. */
export const SLOTS = MOST_ROWS + 4;
const FILL = 0.56; // of the height, taken by the particles; the rest parts the bands

export class Layout {
  /** One particle's height. */
  readonly unit: number;
  /** [steps, SLOTS] */
  readonly tops: Float32Array;
  /** For each column, the particles from top to bottom as they arrive and as they leave. */
  readonly arriving: number[][] = [];
  readonly leaving: number[][] = [];
  /** For each column, each particle's place within its band as it arrives and as it leaves. */
  readonly inLanes: Uint16Array[] = [];
  readonly outLanes: Uint16Array[] = [];
  /** Each particle's place as it leaves the prompt. */
  readonly starts: number[] = [];

  constructor(
    readonly swarm: Swarm,
    order: Order,
  ) {
    const { columns, texts } = swarm;
    this.unit = FILL / texts.length;
    this.tops = new Float32Array(swarm.steps * SLOTS);
    for (const step of columns.keys()) this.stack(step, order);
    const top = (step: number, particle: number) =>
      this.tops[step * SLOTS + (columns[step]?.rows[particle] ?? 0)] ?? 0;
    // Sorting is stable, so particles that travel together stay side by side and merge into one ribbon.
    let line = [...texts.keys()].sort((a, b) => {
      const parting = columns.findIndex(({ rows }) => rows[a] !== rows[b]);
      return parting < 0 ? 0 : top(parting, a) - top(parting, b);
    });
    for (const [lane, particle] of line.entries()) this.starts[particle] = lane;
    for (const step of columns.keys()) {
      const arriving = line.toSorted((a, b) => top(step, a) - top(step, b));
      line = arriving.toSorted((a, b) => top(step, a) - top(step, b) || top(step + 1, a) - top(step + 1, b));
      this.arriving.push(arriving);
      this.leaving.push(line);
      this.inLanes.push(this.lanes(step, arriving));
      this.outLanes.push(this.lanes(step, line));
    }
  }

  /** How many particles the model's own probability would put in a band. */
  expected(step: number, band: Band): number {
    return band.probability * this.swarm.columns[step].living;
  }

  private stack(step: number, order: Order): void {
    const { bands } = this.swarm.columns[step];
    const rank = (row: number) => (order === "id" && bands[row].token >= 0 ? bands[row].token : 1e7 + row);
    const size = (band: Band) => this.unit * Math.max(band.count, this.expected(step, band));
    const taken = bands.reduce((sum, band) => sum + size(band), 0);
    const gap = Math.min(0.08, (1 - taken) / Math.max(1, bands.length - 1));
    let top = (1 - taken - gap * (bands.length - 1)) / 2;
    for (const row of [...bands.keys()].sort((a, b) => rank(a) - rank(b))) {
      this.tops[step * SLOTS + row] = top;
      top += size(bands[row]) + gap;
    }
  }

  private lanes(step: number, line: number[]): Uint16Array {
    const [lanes, filled] = [new Uint16Array(line.length), new Uint16Array(SLOTS)];
    for (const particle of line) lanes[particle] = filled[this.swarm.columns[step].rows[particle]]++;
    return lanes;
  }
}
