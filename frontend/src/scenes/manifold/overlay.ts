// What is drawn over the points: trails, lines to neighbours, rings, the reticle and the words.
import { clamp } from "../../host/dom";
import { MONO, SERIF } from "../../host/fonts";
import { css } from "../../host/palette";
import type { Scored } from "../../python";
import type { ScreenPoints } from "../../stage/screen";
import type { Stage } from "../../stage/stage";
import type { Tween } from "../../stage/tween";
import { entries, KINDS } from "../inspector/data";
import type { Look } from "./colours";
import { doubted } from "./topics";

export const RETICLE = 25; // pixels
const MOST_TRAILS = 1500;
const AREA_A_LABEL = 4300; // square pixels
const TEXTS_IN_VIEW = 30; // at which their beginnings are written on the map
const FADE_IN = 5; // per second

const at = (positions: Float32Array, index: number) => positions.subarray(3 * index, 3 * index + 3);

export class Overlay {
  /** The labels of the last frame, with how far each has faded in. They keep their place over newcomers. */
  private shown = new Map<number, number>();

  constructor(
    private readonly stage: Stage,
    private readonly screen: ScreenPoints,
    private readonly positions: Tween,
  ) {}

  trails(sizes: Float32Array): void {
    const { pen, host } = this.stage;
    const { from, values } = this.positions;
    Object.assign(pen, { strokeStyle: host.palette.muted, lineWidth: 0.7, globalAlpha: 0.3 });
    pen.beginPath();
    for (let i = 0; i < sizes.length; i += Math.ceil(sizes.length / MOST_TRAILS)) {
      if (sizes[i]) this.stage.segment(at(from, i), at(values, i));
    }
    pen.stroke();
    pen.globalAlpha = 1;
  }

  links({ point, probing }: Look): void {
    const { pen, host } = this.stage;
    const { values } = this.positions;
    for (const [kind, neighbours] of probing ? entries(probing) : []) {
      Object.assign(pen, {
        strokeStyle: host.palette[kind],
        lineWidth: 1.6,
        lineCap: "round",
        globalAlpha: 0.85,
      });
      pen.setLineDash(KINDS[kind].dash);
      pen.beginPath();
      for (const { index } of neighbours) this.stage.segment(at(values, point), at(values, index));
      pen.stroke();
    }
    pen.setLineDash([]);
    pen.globalAlpha = 1;
  }

  ring(x: number, y: number, radius: number, colour: string): void {
    const { pen } = this.stage;
    Object.assign(pen, { strokeStyle: colour, lineWidth: 1.4 });
    pen.beginPath();
    pen.arc(x, y, radius, 0, 2 * Math.PI);
    pen.stroke();
  }

  /** The chosen word, the one under the pointer, and the neighbours. */
  featured({ labels, prose }: Scored, { point, probing }: Look, hovered: number): Set<number> {
    const { palette } = this.stage.host;
    const done = new Set<number>();
    const place = (index: number, colour: string, size: number, gap: number) => {
      if (index < 0 || done.has(index)) return;
      done.add(index);
      const [x, y] = this.screen.at(index);
      if (gap > 10) this.ring(x, y, 10, colour);
      if (prose) return; // a text is read in the inspector, or under the pointer
      this.stage.labels.place(labels[index], x, y, {
        colour,
        font: `600 ${size}px ${MONO}`,
        gap,
        leader: true,
      });
    };
    for (const { index } of Object.values(probing ?? {}).flat()) {
      const [x, y] = this.screen.at(index);
      this.stage.labels.reserve({ x: x - 3, y: y - 3, width: 6, height: 6 });
    }
    place(point, palette.ink, 16, 13);
    place(hovered, palette.accent, 14, 12);
    for (const [kind, neighbours] of probing ? entries(probing) : []) {
      for (const { index } of neighbours) place(index, palette[kind], 13, 7);
    }
    return done;
  }

  /** Words that always have a label, in their point's colour. */
  starred(labels: string[], stars: number[], tints: Float32Array, done: Set<number>): void {
    for (const star of stars.filter((index) => !done.has(index))) {
      const [x, y] = this.screen.at(star);
      const style = { colour: css(at(tints, star)), font: `600 13px ${MONO}`, gap: 10, leader: true };
      this.stage.labels.place(labels[star], x, y, style);
      done.add(star);
    }
  }

  /** Coarse names from afar and fine ones closer in. Returns how far labels have taken over, from 0 to 1. */
  regions({ regions, prose, labels: texts }: Scored): number {
    const { rig, labels, host } = this.stage;
    const far = (15 * rig.pose.distance) / rig.home.distance; // 15 when the page opens
    const near = (from: number, to: number) => clamp((from - far) / (from - to), 0, 1);
    const readable = 14 * (TEXTS_IN_VIEW / texts.length) ** (rig.flat ? 1 / 2 : 1 / 3);
    const last = prose ? 0 : near(4.5, 3);
    const gone = [near(11, 8.5), near(6, 4.5), last].with(regions.length - 1, last);
    for (const [depth, level] of regions.entries()) {
      const alpha = [1, near(14, 10), near(8, 6)][depth] * (1 - gone[depth]);
      const font = `italic ${["600 21px", "500 16px", "500 15px"][depth]} ${SERIF}`;
      for (const topic of alpha > 0.05 ? level : []) {
        const [x, y] = this.screen.at(topic.point);
        const name = doubted(topic) ? `${topic.name} (${topic.verdict})` : topic.name;
        const style = {
          colour: host.palette[doubted(topic) ? "muted" : "ink"],
          font,
          alpha: Math.sqrt(alpha),
          plate: true,
        };
        if (!labels.place(name, x, y, { ...style, gap: 0 })) labels.place(name, x, y, { ...style, gap: 4 });
      }
    }
    return prose ? near(1.3 * readable, readable) : regions.length ? near(9, 5) : 1;
  }

  /** As many other words as fit, nearest first, fading with distance. True while some are fading in. */
  words(labels: string[], skip: Set<number>, strength: number, seconds: number): boolean {
    const { width, height, rig, host } = this.stage;
    const { distance } = rig.pose;
    const fromFocus = labels.length > 2000; // in a crowd, label what is looked at, not what is in the way
    const held = new Uint8Array(labels.length); // a Map is too slow to ask 150,000 times a frame
    for (const index of this.shown.keys()) held[index] = 1;
    const cost = (index: number, depth: number) =>
      (fromFocus ? Math.abs(depth - distance) : depth) - held[index] * 0.1 * distance;
    const shown = new Map<number, number>();
    let nearest: number | undefined;
    for (const index of strength ? this.screen.leaders(width, height, cost, fromFocus ? 56 : 24) : []) {
      if (shown.size >= (strength * width * height) / AREA_A_LABEL) break;
      const [x, y, depth] = this.screen.at(index);
      nearest ??= depth;
      const presence = seconds ? Math.min(1, (this.shown.get(index) ?? 0) + FADE_IN * seconds) : 1;
      const alpha = presence * strength * clamp(1.1 - (depth - nearest) / (0.6 * rig.home.distance), 0.55, 1);
      if (skip.has(index) || !labels[index]) continue;
      const style = {
        colour: host.palette.ink,
        alpha,
        plate: fromFocus,
        unhurried: fromFocus && seconds > 0,
      };
      if (this.stage.labels.place(labels[index], x, y, style)) shown.set(index, presence);
    }
    this.shown = shown;
    return [...shown.values()].some((presence) => presence < 1);
  }
}
