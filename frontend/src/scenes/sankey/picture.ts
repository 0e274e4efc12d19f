// One Sankey diagram. Every particle has a lane of its own, so any one can be followed from end to end.
import { Tooltip } from "../../controls/tooltip";
import { type Child, clamp, el } from "../../host/dom";
import { MONO, SERIF } from "../../host/fonts";
import type { Host } from "../../host/host";
import { type Band, ENDED, OTHER, type Swarm } from "../../python";
import type { Stage } from "../../stage/stage";
import { Tween } from "../../stage/tween";
import { percent } from "../generation/data";
import {
  chanceColour,
  curve,
  dot,
  entry,
  flatStage,
  flatView,
  type Point,
  remark,
  ribbon,
  title,
} from "../generation/parts";
import { Layout, type Order, SLOTS } from "./layout";

export interface Node {
  step: number;
  row: number;
}
type Hit = Node & { particle?: number };

const [LEFT, RIGHT, TOP, BOTTOM] = [34, 84, 50, 40]; // pixels
const BAR = 5;
const NARROWEST = 76; // between columns; a longer swarm runs off the stage and is panned

export const bandName = ({ token }: Band, swarm: Swarm) =>
  token === OTHER ? "other" : token === ENDED ? "ended" : swarm.labels[token];

export class SankeyPicture {
  readonly stage: Stage;
  layout?: Layout;
  selected?: Node;
  private order?: Order;
  private played = 0;
  /** By a first token's label. */
  private colours = new Map<string, string>();
  private hit?: Hit;
  private readonly tops = new Tween();
  private readonly tooltip: Tooltip;
  private x: (step: number) => number = () => 0;
  private y: (share: number) => number = () => 0;

  constructor(
    private readonly host: Host,
    onSelect: (picture: SankeyPicture, node?: Node) => void,
  ) {
    const stage = flatStage(host, "Sampled continuations, flowing from token to token.");
    this.stage = stage;
    this.tooltip = new Tooltip(stage.element);
    stage.onStep = () => this.tops.advance();
    stage.onOverlay = () => this.draw();
    stage.gestures.onHover = (x, y) => this.hover(x, y);
    stage.gestures.onClick = (x, y) => {
      this.hover(x, y);
      onSelect(this, this.hit?.particle === undefined ? this.hit : undefined);
    };
  }

  show(swarm: Swarm, order: Order, played: number, colours: Map<string, string>): void {
    Object.assign(this, { played, colours });
    this.stage.invalidate();
    if (swarm === this.layout?.swarm && order === this.order) return;
    const grown = swarm.columns.length > (this.layout?.swarm.columns.length ?? 0);
    this.order = order;
    this.layout = new Layout(swarm, order);
    this.tops.to(this.layout.tops, grown ? 0 : 0.6);
    this.hover(Number.NaN, Number.NaN);
  }

  /** The middle of a band, in pixels. */
  centre({ step, row }: Node): Point {
    return [
      this.x(step),
      this.height(step, row, (this.layout as Layout).swarm.columns[step].bands[row].count / 2),
    ];
  }

  private height(step: number, row: number, lane: number): number {
    return this.y(this.tops.values[step * SLOTS + row] + lane * (this.layout as Layout).unit);
  }

  /** A particle's upper edge where it leaves column `step - 1`, or the prompt, and where it reaches `step`. */
  private ends(step: number, particle: number): Point {
    const { swarm, inLanes, outLanes, starts, unit } = this.layout as Layout;
    const end = this.height(step, swarm.columns[step].rows[particle], inLanes[step][particle]);
    if (step)
      return [
        this.height(step - 1, swarm.columns[step - 1].rows[particle], outLanes[step - 1][particle]),
        end,
      ];
    return [this.y(0.5 + (starts[particle] - swarm.texts.length / 2) * unit), end];
  }

  private draw(): boolean {
    const { layout, stage, hit } = this;
    if (!layout) return false;
    const view = flatView(stage);
    const spacing = Math.max(NARROWEST, (stage.width - LEFT - RIGHT) / (layout.swarm.steps - 0.5));
    this.x = (step) => view.x(LEFT + spacing * Math.max(0, step + 0.5) - (step < 0 ? 16 : 0));
    this.y = (share) => view.y(TOP + share * (stage.height - TOP - BOTTOM));
    const lit = this.lit(layout);
    this.drawRibbons(layout, () => true, lit ? 0.14 : 0.55);
    if (lit) this.drawRibbons(layout, lit, 0.8);
    if (hit?.particle !== undefined) this.drawRibbons(layout, (other) => other === hit.particle, 1, true);
    this.drawBands(layout);
    this.drawResponse(layout.swarm);
    this.nameBands(layout);
    return false;
  }

  /** The particles of the stream or band in hand, else those that have followed the response so far. */
  private lit({ swarm }: Layout): ((particle: number) => boolean) | undefined {
    const { step, row, particle }: Partial<Hit> = this.hit ?? this.selected ?? {};
    const { columns, tokens, response_ids } = swarm;
    if (step === undefined) {
      const said = response_ids.subarray(0, Math.min(this.played, columns.length));
      return said.length ? (p) => said.every((id, at) => tokens[p * columns.length + at] === id) : undefined;
    }
    const before = particle === undefined ? undefined : columns[step - 1]?.rows;
    return (p) => columns[step].rows[p] === row && before?.[p] === before?.[particle ?? 0];
  }

  /** Neighbouring particles that go the same way and began with the same token make one ribbon. */
  private drawRibbons(
    layout: Layout,
    shown: (particle: number) => boolean,
    alpha: number,
    ink = false,
  ): void {
    const [{ pen, width }, { palette }, { columns }] = [this.stage, this.host, layout.swarm];
    const lane = this.y(layout.unit) - this.y(0);
    const tints = columns[0].bands.map(({ token }) => this.colours.get(layout.swarm.labels[token]));
    for (const [step, { rows, bands }] of columns.entries()) {
      const [left, right] = [this.x(step - 1) + BAR / 2, this.x(step) - BAR / 2];
      if (right < 0 || left > width) continue;
      const line = layout.leaving[step - 1] ?? layout.arriving[0];
      const kind = (p: number) =>
        shown(p) ? (rows[p] * SLOTS + (columns[step - 1]?.rows[p] ?? 0)) * SLOTS + columns[0].rows[p] : -1;
      for (let first = 0, last = 1; first < line.length; first = last++) {
        const [particle, origin] = [line[first], columns[0].rows[line[first]]];
        while (last < line.length && kind(line[last]) === kind(particle)) last++;
        if (!shown(particle)) continue;
        pen.fillStyle = ink ? palette.ink : (tints[origin] ?? palette.faint);
        pen.globalAlpha = bands[rows[particle]].token < 0 && alpha < 0.6 ? alpha * 0.6 : alpha;
        ribbon(pen, left, right, this.ends(step, particle), Math.max(ink ? 2 : 0, (last - first) * lane));
      }
    }
    pen.globalAlpha = 1;
  }

  private drawBands(layout: Layout): void {
    const [{ pen, labels, height }, { ink, muted, accent }] = [this.stage, this.host.palette];
    const { columns, texts } = layout.swarm;
    const lane = this.y(layout.unit) - this.y(0);
    pen.fillStyle = ink;
    pen.fillRect(this.x(-1) - BAR / 2, this.y(0.5) - (lane * texts.length) / 2, BAR, lane * texts.length);
    for (const [step, { bands }] of columns.entries()) {
      labels.place(`${step + 1}`, this.x(step), height - 14, { colour: muted, gap: 0 });
      for (const [row, band] of bands.entries()) {
        const [x, y] = [this.x(step) - BAR / 2, this.height(step, row, 0)];
        pen.fillStyle = band.token >= 0 ? ink : muted;
        pen.fillRect(x, y, BAR, band.count * lane);
        pen.fillStyle = accent;
        pen.fillRect(x + BAR + 1, y, 2.5, layout.expected(step, band) * lane);
      }
    }
  }

  private drawResponse({ response_ids, response_probabilities, columns }: Swarm): void {
    const [{ pen }, colour] = [this.stage, chanceColour(this.host)];
    let from: Point = [this.x(-1), this.y(0.5)];
    for (const [step, id] of response_ids.subarray(0, columns.length).entries()) {
      const row = columns[step].bands.findIndex(({ token }) => token === id);
      if (row < 0) break;
      const [to, tint] = [this.centre({ step, row }), colour(response_probabilities[step])];
      pen.beginPath();
      pen.moveTo(...from);
      curve(pen, from, to);
      pen.setLineDash(step < this.played ? [] : [3, 3]);
      Object.assign(pen, { strokeStyle: tint, lineWidth: step < this.played ? 3.5 : 2 });
      pen.stroke();
      pen.setLineDash([]);
      dot(pen, to, 4.5, tint, this.host.palette.background);
      from = to;
    }
  }

  /** A name stands to the right of its band or not at all: anywhere else it would seem to be another's. */
  private nameBands({ swarm, unit }: Layout): void {
    const [{ labels, pen, width }, { ink, muted, accent }] = [this.stage, this.host.palette];
    const beside = (text: string, [x, y]: Point, colour: string, font: string) => {
      pen.font = font;
      return labels.place(text, x + 9 + pen.measureText(text).width / 2, y, { colour, font, gap: 0 });
    };
    if (this.x(swarm.columns.length - 1) > width) {
      labels.place("drag for more →", width - 200, 24, {
        colour: accent,
        font: `italic 15px ${SERIF}`,
        gap: 0,
      });
    }
    for (const [step, { bands }] of swarm.columns.entries()) {
      for (const [row, band] of bands.entries()) {
        if (band.token < 0 && !band.count && !band.probability) continue;
        const roomy = 8 * bandName(band, swarm).length + 14 < this.x(step + 1) - this.x(step);
        const size = band.probability > 0.15 && roomy ? "600 13" : "11";
        const font = band.token < 0 ? `italic 15px ${SERIF}` : `${size}px ${MONO}`;
        const [x, y] = this.centre({ step, row });
        const named = beside(
          bandName(band, swarm),
          [x, y],
          band.count && band.token >= 0 ? ink : muted,
          font,
        );
        const tall = this.y(band.count * unit) - this.y(0) > 40;
        if (named && tall && band.token !== ENDED)
          beside(percent(band.probability), [x, y + 21], accent, `11px ${MONO}`);
      }
    }
  }

  private hover(x: number, y: number): void {
    const before = JSON.stringify(this.hit);
    this.hit = this.layout && !Number.isNaN(x) ? this.find(this.layout, x, y) : undefined;
    this.stage.canvas.style.cursor = this.hit && this.hit.particle === undefined ? "pointer" : "";
    if (this.hit) this.tooltip.show(x, y, ...this.about(this.layout as Layout, this.hit));
    else this.tooltip.hide();
    if (JSON.stringify(this.hit) !== before) this.stage.invalidate();
  }

  private find({ swarm, unit }: Layout, x: number, y: number): Hit | undefined {
    const lane = this.y(unit) - this.y(0);
    const step = swarm.columns.findIndex((_, at) => x < this.x(at) + 14 || at === swarm.columns.length - 1);
    const { bands, rows } = swarm.columns[step];
    if (x > this.x(step) - 7) {
      const row = bands.findIndex(
        (band, at) => Math.abs(this.centre({ step, row: at })[1] - y) < (band.count * lane) / 2 + 7,
      );
      return row < 0 ? undefined : { step, row };
    }
    const t = clamp((x - this.x(step - 1)) / (this.x(step) - this.x(step - 1)), 0, 1);
    const away = swarm.texts.map((_, particle) => {
      const [from, to] = this.ends(step, particle);
      return Math.abs(from + (to - from) * t * t * (3 - 2 * t) + lane / 2 - y);
    });
    const particle = away.indexOf(Math.min(...away));
    return away[particle] < 4 + lane / 2 ? { step, row: rows[particle], particle } : undefined;
  }

  private about(layout: Layout, { step, row, particle }: Hit): Child[] {
    const { swarm } = layout;
    const { columns, texts } = swarm;
    const band = columns[step].bands[row];
    if (particle === undefined) {
      return [
        title(`${bandName(band, swarm)} at position ${step + 1}`),
        entry("particles", `${band.count} of ${texts.length}`, band.count / texts.length, "var(--muted)"),
        band.token !== ENDED && entry("mean probability", percent(band.probability), band.probability),
      ];
    }
    const together = [...texts.keys()].filter(this.lit(layout) ?? Boolean).length;
    const at = particle * columns.length + step;
    const drew = swarm.tokens[at] !== ENDED;
    return [
      el("p", {}, el("b", {}, `…${texts[particle]}`)),
      drew && entry(swarm.labels[swarm.tokens[at]], percent(swarm.chances[at]), swarm.chances[at]),
      remark(`${together} of ${texts.length} particles are in this stream.`),
    ];
  }
}
