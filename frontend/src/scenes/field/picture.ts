// One vector field: the vocabulary's map, the arrows, the attractors and the response's path.
import { Tooltip } from "../../controls/tooltip";
import { clamp } from "../../host/dom";
import { MONO } from "../../host/fonts";
import type { Host } from "../../host/host";
import type { Change, FieldFrames, Frame, TokenRegion } from "../../python";
import type { Stage } from "../../stage/stage";
import { Tween } from "../../stage/tween";
import { Dust } from "../generation/cloud";
import { type Candidate, candidates, type Rules } from "../generation/data";
import {
  arrow,
  chanceColour,
  distribution,
  dot,
  flatStage,
  flatView,
  nameRegion,
  type Point,
  title,
} from "../generation/parts";

export interface Look {
  field: FieldFrames;
  coords: Float32Array;
  regions: TokenRegion[];
  /** Absent at layer 0, where an arrow starts from its own token. */
  from?: Frame;
  to: Frame;
  rules: Rules;
  marked: Change[];
  full: boolean;
  /** By a token's label. Other targets are grey. */
  colours: Map<string, string>;
  chances: number[];
}

interface Arrow {
  id: number;
  p: number;
  /** The sampler has cut it. */
  ghost: boolean;
  start: Point;
  end: Point;
}

const MARGIN = 26; // pixels
const FAINTEST = 0.004; // a probability below which an arrow could not be seen
/** Opacity follows the root of the probability, so that the many unlikely arrows still show. */
const opacity = (p: number) => Math.sqrt(p);

const FAINTER = 3; // pixels that an arrow which is hardly there counts as farther away

const distance = (from: Point, to: Point) => Math.hypot(to[0] - from[0], to[1] - from[1]);

function distanceToLine(point: Point, start: Point, end: Point): number {
  const [dx, dy] = [end[0] - start[0], end[1] - start[1]];
  const along = clamp(
    ((point[0] - start[0]) * dx + (point[1] - start[1]) * dy) / (dx * dx + dy * dy || 1),
    0,
    1,
  );
  return distance(point, [start[0] + along * dx, start[1] + along * dy]);
}

export class FieldPicture {
  readonly stage: Stage;
  look?: Look;
  /** For each source, its targets now. */
  targets: Candidate[][] = [];
  /** For each arrow: its start's and its end's place on the map, and its probability. */
  private readonly arrows = new Tween();
  private readonly dust: Dust;
  private readonly tooltip: Tooltip;
  private hovered = -1;
  private drawn = "";
  private at: (x: number, y: number) => Point = () => [0, 0];

  constructor(private readonly host: Host) {
    const stage = flatStage(
      host,
      "Arrows from tokens on a map of the vocabulary to the tokens they lead to.",
    );
    this.stage = stage;
    this.dust = new Dust(stage, host.dark ? 0.11 : 0.08);
    this.tooltip = new Tooltip(stage.element);
    stage.onStep = () => this.fit();
    stage.onOverlay = () => this.draw();
    stage.gestures.onHover = stage.gestures.onClick = (x, y) => this.hover(x, y);
  }

  show(look: Look): void {
    const { field, coords, to, rules } = look;
    const regrid = field.source_ids.join() !== this.look?.field.source_ids.join();
    this.look = look;
    this.dust.set(coords, 2);
    this.targets = Array.from(field.source_ids, (_, source) => candidates(to.forecast, source, rules));
    const arrows = this.targets.flatMap((list, source) => {
      const start = 2 * this.start(source);
      return list.flatMap(({ id, q }) => [
        coords[start],
        coords[start + 1],
        coords[2 * id],
        coords[2 * id + 1],
        q,
      ]);
    });
    // While other layers and steps stream in, this one stays as it is, and so does its tooltip.
    const drawn = [
      arrows,
      [...look.colours],
      look.full,
      look.marked.map(({ arrow }) => arrow),
      this.targets.flat().map(({ p }) => p),
      look.chances,
      to.step,
      field.prompt_ids,
      field.response_ids,
    ].join();
    if (drawn === this.drawn) return;
    this.drawn = drawn;
    this.arrows.to(Float32Array.from(arrows), regrid ? 0 : 0.5);
    this.hover(Number.NaN, Number.NaN);
    this.stage.invalidate();
  }

  vertex(source: number): Point {
    const { vertices } = (this.look as Look).field;
    return this.at(vertices[2 * source], vertices[2 * source + 1]);
  }

  private start(source: number): number {
    const { field, from } = this.look as Look;
    return from ? from.forecast.ids[source * this.targets[source].length] : field.source_ids[source];
  }

  private place(id: number): Point {
    const { coords } = this.look as Look;
    return this.at(coords[2 * id], coords[2 * id + 1]);
  }

  /** The map is stretched to the stage's shape. */
  private fit(): boolean {
    const { rig, width, height, unitsPerPixel } = this.stage;
    const unit = (unitsPerPixel * rig.home.distance) / rig.pose.distance;
    const { scale, position } = this.dust.object;
    position
      .copy(scale.set((width - 2 * MARGIN) * unit, (height - 2 * MARGIN) * unit, 1))
      .multiplyScalar(-0.5);
    return this.arrows.advance();
  }

  private get cell(): number {
    const [[left, bottom], [right, top]] = [this.at(0, 0), this.at(1, 1)];
    return Math.min(right - left, bottom - top) / ((this.look as Look).field.grid - 1);
  }

  private draw(): boolean {
    const { look, stage } = this;
    if (!look) return false;
    const [view, width, height] = [flatView(stage), stage.width - 2 * MARGIN, stage.height - 2 * MARGIN];
    this.at = (x, y) => [view.x(MARGIN + x * width), view.y(MARGIN + (1 - y) * height)];
    const dimmed = this.hovered < 0 ? 1.15 : 0.3;
    for (let source = 0; source < this.targets.length; source++) {
      this.drawArrows(look, source, look.full, look.full ? 0.3 * dimmed : dimmed);
      dot(stage.pen, this.vertex(source), 1.3, this.host.palette.ink);
    }
    if (this.hovered >= 0) this.drawHovered(look);
    else {
      this.drawPath(look);
      this.drawAttractors(look);
      this.drawMarked(look);
      for (const region of look.regions)
        nameRegion(stage, region, this.at(region.place[0], region.place[1]), true);
    }
    if (this.cell > 44) this.nameSources(look);
    return false;
  }

  /** A source's arrows that can be seen. A short one stands on the vertex and points as the full one does. */
  private arrowsOf(source: number, full: boolean): Arrow[] {
    const [list, cell, [x, y]] = [this.targets[source], Math.min(this.cell, 60), this.vertex(source)];
    return list.flatMap(({ id, p: own, q }, rank) => {
      const [startX, startY, endX, endY, drawn] = this.arrows.values.subarray(
        5 * (source * list.length + rank),
      );
      const ghost = !q && drawn < FAINTEST;
      const p = ghost ? own : drawn;
      if (p < FAINTEST) return [];
      const [start, end] = [this.at(startX, startY), this.at(endX, endY)];
      const length = distance(start, end);
      if (full && length >= 0.01) return { id, p, ghost, start, end };
      const share = length < 0.01 ? 0 : (cell * (0.55 + 0.6 * Math.sqrt(p))) / length;
      return {
        id,
        p,
        ghost,
        start: [x, y],
        end: [x + (end[0] - start[0]) * share, y + (end[1] - start[1]) * share],
      };
    });
  }

  private drawArrows(look: Look, source: number, full: boolean, strength: number): void {
    const [{ pen }, cell] = [this.stage, Math.min(this.cell, 60)];
    for (const { id, p, ghost, start, end } of this.arrowsOf(source, full).reverse()) {
      const colour = (!ghost && look.colours.get(look.field.labels[id])) || this.host.palette.muted;
      pen.setLineDash(ghost ? [1, 3] : []);
      pen.globalAlpha = Math.min(1, strength * opacity(p));
      pen.lineWidth = 0.9 + 1.7 * Math.sqrt(p);
      if (distance(start, end) === 0) dot(pen, start, 4, "transparent", colour);
      else arrow(pen, [start, end], colour, ghost ? 0 : full ? 9 : cell * 0.17 + 3.5 * Math.sqrt(p));
    }
    pen.globalAlpha = 1;
    pen.setLineDash([]);
  }

  private drawMarked({ marked }: Look): void {
    const { ink } = this.host.palette;
    for (const { arrow, where, token } of marked) {
      if (!arrow) continue;
      dot(this.stage.pen, this.vertex(arrow[0]), 11, "transparent", ink);
      this.stage.labels.place(`${where} › ${token}`, ...this.vertex(arrow[0]), {
        colour: ink,
        gap: 13,
        plate: true,
      });
    }
  }

  private drawHovered(look: Look): void {
    const { ink, background } = this.host.palette;
    const { labels } = look.field;
    this.drawArrows(look, this.hovered, true, 2.5);
    const start = this.start(this.hovered);
    dot(this.stage.pen, this.place(start), 4.5, ink, background);
    this.stage.labels.place(labels[start], ...this.place(start), { colour: ink, font: `600 13px ${MONO}` });
    for (const { id } of this.targets[this.hovered].filter(({ p }) => p >= FAINTEST)) {
      this.stage.labels.place(labels[id], ...this.place(id), {
        colour: look.colours.get(labels[id]) ?? ink,
        leader: true,
      });
    }
  }

  private drawAttractors({ to, colours, field }: Look): void {
    const { ink, background } = this.host.palette;
    const radius = (sources: number) => 3 + 15 * Math.sqrt(sources / field.source_ids.length);
    for (const [id, sources] of to.attractors) {
      dot(this.stage.pen, this.place(id), radius(sources), colours.get(field.labels[id]) ?? ink, background);
    }
    for (const [id, sources] of to.attractors) {
      const style = {
        colour: colours.get(field.labels[id]) ?? ink,
        font: `700 15px ${MONO}`,
        gap: radius(sources) + 2,
        leader: true,
        plate: true,
      };
      const name = field.labels[id]; // a lone mark would be lost among the arrows
      this.stage.labels.place(name.length > 1 ? name : `‘${name}’`, ...this.place(id), style);
    }
  }

  /** From the prompt's last token through the response: solid as far as it has played, then dotted. */
  private drawPath({ field, to, chances }: Look): void {
    const [{ pen, labels }, { ink, background }] = [this.stage, this.host.palette];
    const ids = [field.prompt_ids[field.prompt_ids.length - 1], ...field.response_ids];
    const colour = chanceColour(this.host);
    for (let at = 1; at < ids.length; at++) {
      const played = at <= to.step;
      pen.setLineDash(played ? [] : [2, 4]);
      pen.lineWidth = played ? 3 : 1.3;
      arrow(pen, [this.place(ids[at - 1]), this.place(ids[at])], colour(chances[at - 1]), played ? 12 : 0);
    }
    pen.setLineDash([]);
    for (let at = to.step; at >= 0 && ids.length > 1; at--) {
      dot(pen, this.place(ids[at]), at === to.step ? 5 : 3, ink, background);
      labels.place(field.labels[ids[at]], ...this.place(ids[at]), { colour: ink, leader: at === to.step });
    }
  }

  private nameSources({ field }: Look): void {
    const style = { colour: this.host.palette.muted, font: `11px ${MONO}` };
    for (const [source, id] of field.source_ids.entries())
      this.stage.labels.place(field.labels[id], ...this.vertex(source), style);
  }

  /** How far a point is from a source's dot or its short arrows. The eye takes the bolder of two first. */
  private away(source: number, point: Point): number {
    const toDot = distance(this.vertex(source), point);
    if (this.look?.full || !(toDot < 2 * this.cell)) return toDot;
    const toArrows = this.arrowsOf(source, false).map(
      ({ start, end, p }, rank) =>
        distanceToLine(point, start, end) + (rank ? 0.5 + FAINTER * (1 - opacity(p)) : 0),
    );
    return Math.min(toDot, ...toArrows);
  }

  private hover(x: number, y: number): void {
    if (!this.look) return;
    const away = this.targets.map((_, source) => this.away(source, [x, y]));
    const nearest = Math.min(...away);
    const hovered = nearest < this.cell ? away.indexOf(nearest) : -1;
    if (hovered !== this.hovered) this.stage.invalidate();
    this.hovered = hovered;
    if (hovered < 0) this.tooltip.hide();
    else {
      const { field, from } = this.look;
      const reads = from ? `, which layer ${from.layer} reads as ${field.labels[this.start(hovered)]}` : "";
      const heading = title(`After ${field.labels[field.source_ids[hovered]]}${reads}`);
      this.tooltip.show(x, y, heading, ...distribution(this.targets[hovered], field.labels));
    }
  }
}
