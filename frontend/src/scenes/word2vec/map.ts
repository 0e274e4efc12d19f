// The flat map: words glide between the epochs' positions, and chosen ones leave trails.
import { button } from "../../controls/inputs";
import { marker } from "../../controls/legend";
import { clamp, count, el, fill } from "../../host/dom";
import { MONO } from "../../host/fonts";
import type { Host } from "../../host/host";
import { mix, rgb } from "../../host/palette";
import type { Atlas } from "../../python";
import { PointCloud } from "../../stage/points";
import { ScreenPoints } from "../../stage/screen";
import { Stage } from "../../stage/stage";
import { Tween } from "../../stage/tween";

const HOME = { x: 0, y: 0, z: 0, yaw: 0, pitch: 0, distance: 2.75 };
const LABEL_PATCH = 62; // pixels: one common word is named in each

export class WordMap {
  readonly stage: Stage;
  readonly legend = el("div", { className: "clusters", role: "group", ariaLabel: "Clusters" });
  private atlas?: Atlas;
  private rows = new Map<string, number>();
  private readonly hidden: Set<number>;
  private chosen: number[] = [];
  private listed: number[] = [];
  /** Points grow as the map does. Commoner words are larger. */
  private grain = 1;
  /** The step on screen, which is fractional while words are on their way. */
  private readonly time = new Tween();
  private positions = new Float32Array();
  private readonly screen = new ScreenPoints();
  private readonly cloud: PointCloud;

  constructor(
    private readonly host: Host,
    private readonly onPick: (word: string) => void,
  ) {
    const stage = new Stage(host, HOME, "Words on a flat map. Arrow keys pan; plus and minus zoom.");
    this.stage = stage;
    Object.assign(stage.rig, { flat: true, lens: "parallel", reach: [0.08, 8] });
    this.cloud = new PointCloud(stage);
    this.hidden = new Set(host.text("hide")?.split("_").map(Number));
    stage.onStep = () => this.advance();
    stage.onOverlay = () => this.draw();
    this.screen.listen(stage, (point) => {
      const word = this.atlas?.words[point];
      if (word !== undefined) onPick(word);
    });
    stage.bottom.append(
      el(
        "div",
        { className: "push" },
        button("Whole map", () => stage.glide(HOME)),
      ),
    );
  }

  /** Until a new run has a map, the old one stays, dimmed. */
  offer(atlas: Atlas | null): void {
    for (const part of [this.stage.element, this.legend]) part.inert = !atlas;
    if (!atlas) return;
    this.atlas = atlas;
    this.rows = new Map(atlas.words.map((word, row) => [word, row]));
    this.positions = new Float32Array(3 * atlas.words.length);
    this.screen.hovered = -1;
    this.place();
    fill(this.legend, ...atlas.cluster_words.map((words, cluster) => this.switchFor(atlas, cluster, words)));
  }

  show(step: number, chosen: string[], listed: string[]): void {
    if (this.stage.element.inert) return;
    const rowsOf = (words: string[]) =>
      [...new Set(words)].flatMap((word) => this.rows.get(word) ?? this.rows.get(word.toLowerCase()) ?? []);
    [this.chosen, this.listed] = [rowsOf(chosen), rowsOf(listed)];
    if (this.time.target[0] !== step) this.time.to(Float32Array.of(step), 1.1);
    this.paint();
  }

  visit(row: number): void {
    const [x, y] = this.at(row, this.time.target[0]);
    this.stage.glide({ x, y, distance: Math.min(this.stage.rig.pose.distance, 1.2) });
    this.onPick((this.atlas as Atlas).words[row]);
  }

  private colour(cluster: number): string {
    return this.host.palette.categories[cluster];
  }

  private switchFor(atlas: Atlas, cluster: number, words: string[]): HTMLElement {
    const { hidden, host } = this;
    const box = el("input", { type: "checkbox", checked: !hidden.has(cluster) });
    box.onchange = () => {
      if (!hidden.delete(cluster)) hidden.add(cluster);
      host.go({ hide: [...hidden].join("_") || null });
      this.paint();
    };
    const size = count(atlas.clusters.filter((other) => other === cluster).length);
    const name = el("span", {}, words.slice(0, 2).join(", "));
    const title = `${size} words such as ${words.join(", ")}. Click to hide or show them.`;
    return el("label", { className: "key", title }, box, marker(this.colour(cluster), cluster), name);
  }

  private paint(): void {
    const { cloud, atlas, host } = this;
    if (!atlas) return;
    const tints = atlas.cluster_words.map((_, cluster) =>
      mix(rgb(this.colour(cluster)), rgb(host.palette.background), 0.18),
    );
    for (const [row, cluster] of atlas.clusters.entries()) {
      cloud.tints.set(tints[cluster], 3 * row);
      cloud.shapes[row] = cluster % 4;
      cloud.sizes[row] = this.hidden.has(cluster) ? 0 : this.grain * (3.2 + 60 / Math.sqrt(row + 150));
    }
    for (const row of [...this.listed, ...this.chosen]) cloud.sizes[row] = 10;
    cloud.repaint();
  }

  /** A word's place at a step, or between two. */
  private at(row: number, time: number): [number, number, number] {
    const { coords, words, trust } = this.atlas as Atlas;
    const from = Math.min(Math.floor(time), trust.length - 1);
    const [a, b] = [from, Math.min(from + 1, trust.length - 1)].map(
      (step) => 2 * (step * words.length + row),
    );
    const along = (axis: number) => coords[a + axis] + (coords[b + axis] - coords[a + axis]) * (time - from);
    return [along(0), along(1), 0];
  }

  private place(): void {
    const time = this.time.values[0] ?? 0;
    for (let row = 0; 3 * row < this.positions.length; row++) this.positions.set(this.at(row, time), 3 * row);
    this.cloud.setPositions(this.positions);
  }

  private advance(): boolean {
    const moved = this.time.advance();
    if (moved) this.place();
    const room = this.stage.unitsPerPixel * Math.sqrt(this.positions.length / 3);
    const grain = Number(clamp((0.26 / room) ** 0.4, 0.7, 1.7).toFixed(2));
    if (grain !== this.grain) {
      this.grain = grain;
      this.paint();
    }
    return moved;
  }

  private draw(): undefined {
    const { stage, screen, atlas } = this;
    if (!atlas) return;
    const { ink, accent, muted } = this.host.palette;
    screen.update(stage, this.positions, this.cloud.sizes);
    for (const row of this.chosen) this.trail(row);
    const featured = new Set([this.screen.hovered, ...this.chosen, ...this.listed]);
    const name = (row: number, colour: string, font: string, gap = 8) => {
      const [x, y] = screen.at(row);
      stage.labels.place(atlas.words[row], x, y, { colour, font, gap });
    };
    const listed = (row: number) => row !== this.screen.hovered && !this.chosen.includes(row);
    featured.delete(-1);
    for (const row of [...featured].reverse()) this.ring(row, listed(row) ? accent : ink);
    for (const row of featured) {
      if (listed(row)) name(row, accent, `12px ${MONO}`);
      else name(row, ink, `600 15px ${MONO}`);
    }
    // Patches follow the words, so names would flicker while they move; then the commonest keep theirs.
    const resting = this.time.values[0] === this.time.target[0];
    const common = resting
      ? screen.leaders(stage.width, stage.height, (row) => row, LABEL_PATCH)
      : [...atlas.words.slice(0, 60).keys()];
    for (const row of common) if (!featured.has(row)) name(row, row < 400 ? ink : muted, `11px ${MONO}`, 4);
  }

  private ring(row: number, colour: string): void {
    const [{ pen }, [x, y]] = [this.stage, this.screen.at(row)];
    Object.assign(pen, { strokeStyle: colour, lineWidth: 1.5 });
    pen.beginPath();
    pen.arc(x, y, 5.5, 0, 2 * Math.PI);
    pen.stroke();
  }

  /** The word's path so far, with a bead at each epoch. It grows bolder toward the present. */
  private trail(row: number): void {
    const { stage } = this;
    const { pen } = stage;
    const [time, { ink }] = [this.time.values[0], this.host.palette];
    for (let step = 0; step < time; step++) {
      const [x, y] = stage.project(this.at(row, step));
      const age = (step + 1) / Math.ceil(time);
      Object.assign(pen, {
        strokeStyle: ink,
        fillStyle: ink,
        lineWidth: 1 + age,
        globalAlpha: 0.4 + 0.5 * age,
      });
      pen.beginPath();
      stage.segment(this.at(row, step), this.at(row, Math.min(step + 1, time)));
      pen.stroke();
      pen.beginPath();
      pen.arc(x, y, 2.5, 0, 2 * Math.PI);
      pen.fill();
    }
    pen.globalAlpha = 1;
  }
}
