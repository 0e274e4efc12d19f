// One thought sphere: the surface and its lights, the tokens around it, the peaks' names and the arrows.
import { DirectionalLight, Group, HemisphereLight, Quaternion, Vector3 } from "three";
import { Tooltip } from "../../controls/tooltip";
import { MONO } from "../../host/fonts";
import type { Host } from "../../host/host";
import type { SphereFrames, TokenRegion } from "../../python";
import { Stage } from "../../stage/stage";
import { Tween } from "../../stage/tween";
import { Dust } from "../generation/cloud";
import { type Candidate, candidates, percent, type Rules, UNCUT } from "../generation/data";
import {
  arrow,
  chanceColour,
  distribution,
  dot,
  nameRegion,
  type Point,
  remark,
  title,
} from "../generation/parts";
import type { Peak } from "./framing";
import { Surface } from "./surface";

export interface Look {
  sphere: SphereFrames;
  directions: Float32Array;
  regions: TokenRegion[];
  step: number;
  rules: Rules;
  exaggeration: number;
  arrows: boolean;
  chances: number[];
  /** The relaxed surface, where one was computed for this very view. */
  vertices?: Float32Array;
}

const HOME = { x: 0, y: 0, z: 0, yaw: 0, pitch: 0, distance: 4.8 };
const FRAMED = 6;
const FAINTEST = 0.002; // a probability below which a peak is not named
const NAMED_GHOSTS = 5; // a cut peak further down the list has only its mark
const PIXELS_A_NAME = 60; // of the stage's width

export class SpherePicture {
  readonly stage: Stage;
  look?: Look;
  peaks: Candidate[] = [];
  readonly vertices = new Tween();
  private readonly surface: Surface;
  private readonly dust: Dust;
  private readonly tooltip: Tooltip;
  private readonly lights = new Group();

  constructor(private readonly host: Host) {
    const stage = new Stage(
      host,
      HOME,
      "A sphere with a peak for each likely next token. Arrow keys turn it.",
    );
    this.stage = stage;
    stage.rig.reach = [2.2, 20];
    this.surface = new Surface(stage);
    this.dust = new Dust(stage, 0.03);
    this.dust.object.scale.setScalar(2);
    this.tooltip = new Tooltip(stage.element);
    const [key, rim] = [new DirectionalLight(0xfff8ee, 1.6), new DirectionalLight(0xcfe0ff, 1.2)];
    key.position.set(-2, 2.5, 3);
    rim.position.set(3, -1, -1.5);
    stage.scene.add(this.lights.add(key, rim, new HemisphereLight(0xffffff, 0xa8b0c8, 1.9)));
    stage.onStep = () => {
      this.lights.rotation.set(stage.rig.pose.pitch, stage.rig.pose.yaw, 0, "YXZ");
      const morphing = this.vertices.advance();
      if (morphing) this.surface.set(this.vertices.values);
      return morphing;
    };
    stage.onOverlay = () => this.draw();
    stage.gestures.onHover = stage.gestures.onClick = (x, y) => this.hover(x, y);
  }

  show(look: Look): void {
    const { sphere, step, rules, exaggeration, vertices } = look;
    const seconds = sphere.text === this.look?.sphere.text && step === this.look.step ? 0.25 : 0.7;
    this.look = look;
    this.peaks = candidates(sphere.along, step, rules);
    this.dust.set(look.directions, 3);
    const shape = vertices
      ? Surface.fromDistinct(vertices)
      : this.surface.shape(sphere, step, this.peaks, rules.temperature, exaggeration);
    this.vertices.to(shape, seconds, this.vertices.values.length ? undefined : this.surface.globe);
    this.tooltip.hide();
    this.stage.invalidate();
  }

  /** The likeliest tokens at temperature 1. The first may grow to the full height, at temperature 0. */
  leaders(): Peak[] {
    const { sphere, step } = this.look as Look;
    return candidates(sphere.along, step, { ...UNCUT, temperature: 1 })
      .slice(0, FRAMED)
      .map(({ id, p }, rank) => ({
        direction: this.direction(id),
        radius: rank ? 1 + Math.sqrt(p) : 2,
        weight: [20, 4][rank] ?? Math.sqrt(p) * 3,
      }));
  }

  /** A peak's tip in pixels, or its ghost's; NaN if the sphere hides it. */
  tip(rank: number): Point {
    const { sphere, step, exaggeration } = this.look as Look;
    const [{ p, q }, foot] = [
      this.peaks[rank],
      this.surface.at(sphere.cells[step * this.peaks.length + rank]),
    ];
    return this.seen(q || !p ? foot : foot.setLength(Math.max(foot.length(), 1 + p ** (1 / exaggeration))));
  }

  /** A peak that the sampler has cut, as high as the model's probability would make it. */
  private drawGhost(rank: number): void {
    const [{ pen }, { muted, background }, { sphere, step }] = [
      this.stage,
      this.host.palette,
      this.look as Look,
    ];
    const foot = this.seen(this.surface.at(sphere.cells[step * this.peaks.length + rank]));
    pen.setLineDash([2, 3]);
    pen.lineWidth = 1.2;
    arrow(pen, [foot, this.tip(rank)], muted, 0);
    pen.setLineDash([]);
    dot(pen, this.tip(rank), 3, background, muted);
  }

  private direction(id: number): Vector3 {
    return new Vector3().fromArray((this.look as Look).directions, 3 * id);
  }

  private seen(point: Vector3): Point {
    const sight = this.stage.rig.eye.clone().sub(point).normalize();
    const hidden = point.dot(sight) < 0 && point.clone().cross(sight).length() < 1.02;
    return hidden ? [Number.NaN, Number.NaN] : this.stage.project(point.toArray());
  }

  /** Where a peak's token leads; only the likeliest peaks have been followed. */
  private onward(rank: number): Candidate[] {
    const { sphere, step, rules } = this.look as Look;
    const leaders = sphere.onward.ids.length / sphere.onward.named / (sphere.response_ids.length + 1);
    return rank < leaders ? candidates(sphere.onward, step * leaders + rank, rules) : [];
  }

  private draw(): boolean {
    const { look, stage } = this;
    if (!look) return false;
    const named = this.peaks
      .filter(({ p }, rank) => !rank || p >= FAINTEST)
      .slice(0, Math.max(7, stage.width / PIXELS_A_NAME));
    const { ink, muted, background } = this.host.palette;
    const leads = named
      .flatMap((from, rank) => (look.arrows ? this.onward(rank) : []).map((to) => ({ from, to })))
      .filter(({ from, to }) => from.q > 0.01 && to.q > 0.08);
    const ends = leads.map(({ from, to }) => this.arc(from.id, to.id, ink, 0.2 + 0.7 * to.q, 0.8 + to.q));
    this.drawResponse(look);
    for (const [rank, { q }] of named.entries()) {
      if (q) dot(stage.pen, this.tip(rank), 2.5, ink, background);
      else this.drawGhost(rank);
    }
    const [x, y] = stage.project([0, 0, 0]);
    for (const [rank, { id, q }] of named.entries()) {
      if (!q && rank >= NAMED_GHOSTS) continue;
      const reach = Math.hypot(this.tip(rank)[0] - x, this.tip(rank)[1] - y);
      const outside = { x, y, radius: Math.max(1.25 / stage.unitsPerPixel, reach + 12) };
      const font = `${rank ? 500 : 700} ${Math.round(12 + 9 * Math.sqrt(q))}px ${MONO}`;
      stage.labels.place(`${look.sphere.labels[id]} ${q ? percent(q) : "cut"}`, ...this.tip(rank), {
        colour: q ? ink : muted,
        font,
        outside,
        leader: rank < 10,
      });
    }
    const told = new Set(named.map(({ id }) => id));
    for (const [at, { to }] of leads.entries()) {
      if (!told.has(to.id))
        stage.labels.place(look.sphere.labels[to.id], ...ends[at], { colour: muted, font: `12px ${MONO}` });
      told.add(to.id);
    }
    for (const region of look.regions) {
      const foot = this.lifted(new Vector3(...region.place).normalize());
      if (foot.angleTo(stage.rig.eye) < 1.05) nameRegion(stage, region, stage.project(foot.toArray()));
    }
    return false;
  }

  private drawResponse({ sphere, step, chances }: Look): void {
    const ids = [sphere.prompt_ids[sphere.prompt_ids.length - 1], ...sphere.response_ids];
    for (let at = Math.max(0, step - 6); at < step; at++) {
      this.arc(ids[at], ids[at + 1], chanceColour(this.host)(chances[at]), 0.8 ** (step - 1 - at), 3);
    }
    if (step)
      this.stage.labels.place(
        `${sphere.labels[ids[step]]} ›`,
        ...this.seen(this.lifted(this.direction(ids[step]))),
        { colour: this.host.palette.accent },
      );
  }

  private lifted(direction: Vector3): Vector3 {
    return direction.multiplyScalar(this.surface.radius(direction) + 0.015);
  }

  /** An arrow over the surface, along the great circle between two tokens. Returns its end in pixels. */
  private arc(fromId: number, toId: number, colour: string, alpha: number, width: number): Point {
    const [{ pen }, from, to] = [this.stage, this.direction(fromId), this.direction(toId)];
    const turn = new Quaternion().setFromUnitVectors(from, to);
    const pieces = Math.ceil(from.angleTo(to) * 50) + 1;
    const points = Array.from({ length: pieces + 1 }, (_, piece) =>
      this.seen(this.lifted(from.clone().applyQuaternion(new Quaternion().slerp(turn, piece / pieces)))),
    );
    const hidden = points.findIndex(([x]) => Number.isNaN(x));
    const visible =
      hidden < 0
        ? points
        : hidden
          ? points.slice(0, hidden)
          : points.slice(points.findLastIndex(([x]) => Number.isNaN(x)) + 1);
    Object.assign(pen, { globalAlpha: alpha, lineWidth: width });
    if (visible.length > 1) arrow(pen, visible, colour, hidden > 0 ? 0 : 6 + 1.5 * width);
    pen.globalAlpha = 1;
    return points[pieces];
  }

  private hover(x: number, y: number): void {
    const away = this.peaks.map(
      ({ p }, rank) => (p > 0 && 1 + Math.hypot(this.tip(rank)[0] - x, this.tip(rank)[1] - y)) || Infinity,
    );
    const rank = away.indexOf(Math.min(...away));
    if (!this.look || !(away[rank] < 16)) this.tooltip.hide();
    else {
      const [{ labels }, { id, p, q }, next] = [this.look.sphere, this.peaks[rank], this.onward(rank)];
      const leads = next.length ? [remark("It leads on to:"), ...distribution(next, labels)] : [];
      this.tooltip.show(
        x,
        y,
        title(`${labels[id]} ${percent(p)}${p === q ? "" : ` → ${percent(q)}`}`),
        ...leads,
      );
    }
  }
}
