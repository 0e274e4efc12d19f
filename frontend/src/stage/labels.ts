// Text on a 2D canvas, with halos. Labels are placed in the order asked for, and never overlap.

import { MONO } from "../host/fonts";
import { Outline, penFor } from "../still/pen";

export interface LabelStyle {
  colour: string;
  /** A CSS font whose size is in px. */
  font?: string;
  alpha?: number;
  /** Distance from the point; 0 centres the label on it. */
  gap?: number;
  /** With no room beside the point, stand further off and join it by a thin line. */
  leader?: boolean;
  /** Stand outside this circle if there is room, joined to the point by a thin line. */
  outside?: Circle;
  /** On a plate of the background colour, to be read over a dense cloud. */
  plate?: boolean;
  /** May wait for a later frame when many new labels have been drawn in this one. */
  unhurried?: boolean;
}

type Circle = { x: number; y: number; radius: number };
type Xy = [number, number];

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

const CELL = 3; // pixels, of the grid that records what is covered
const PAD = 3;
const FRESH_A_FRAME = 5;
const LONGEST = 40; // characters

export class Labels {
  /** What the last frame shows. */
  readonly placed: (Box & { text: string })[] = [];
  private readonly sprites = new Map<string, HTMLCanvasElement>();
  private taken = new Uint8Array();
  private columns = 0;
  private width = 0;
  private height = 0;
  private ratio = 1;
  private fresh = 0;

  constructor(
    private readonly context: CanvasRenderingContext2D,
    private readonly halo: string,
    private readonly enlarged = 1,
  ) {}

  /** Start a frame. `ratio` is device pixels to a CSS pixel. */
  begin(width: number, height: number, ratio: number): void {
    if (ratio !== this.ratio || this.sprites.size > 3000) this.sprites.clear();
    Object.assign(this, { width, height, ratio, columns: Math.ceil(width / CELL) + 1 });
    const size = this.columns * (Math.ceil(height / CELL) + 1);
    this.taken = this.taken.length === size ? this.taken.fill(0) : new Uint8Array(size);
    this.placed.length = this.fresh = 0;
  }

  /** Some labels are waiting for another frame. */
  get behind(): boolean {
    return this.fresh > FRESH_A_FRAME;
  }

  /** Keep labels off a part of the picture. */
  reserve({ x, y, width, height }: Box): void {
    const from = Math.max(0, Math.floor(x / CELL));
    const to = Math.min(this.columns, Math.ceil((x + width) / CELL));
    for (let line = Math.max(0, Math.floor(y / CELL)); from < to && line * CELL < y + height; line++) {
      this.taken.fill(1, line * this.columns + from, line * this.columns + to);
    }
  }

  /** Draw beside the point if there is room: right, left, above or below. */
  place(text: string, x: number, y: number, style: LabelStyle): boolean {
    const { gap = 6, alpha = 1 } = style;
    const font = (style.font ?? `12px ${MONO}`).replace(
      /[\d.]+(?=px)/,
      (size) => `${Number(size) * this.enlarged}`,
    );
    if (!(x > 0 && x < this.width && y > 0 && y < this.height)) return false;
    const key = `${font}|${style.colour}|${text}`;
    if (!this.sprites.has(key) && style.unhurried && ++this.fresh > FRESH_A_FRAME) return false;
    const sprite = this.sprites.get(key) ?? this.sprite(text, font, style.colour);
    this.sprites.set(key, sprite);
    const [width, height] = [sprite.width / this.ratio, sprite.height / this.ratio];
    const [left, top] = [x - width / 2, y - height / 2];
    const spots = gap
      ? [
          { x: x + gap - PAD / 2, y: top },
          { x: x - gap - width + PAD / 2, y: top },
          { x: left, y: y - gap - height + PAD },
          { x: left, y: y + gap - PAD },
        ]
      : [{ x: left, y: top }];
    const standOff = (ends: Xy[], from = x) => this.standOff([x, y], ends, from, width, height, style.colour);
    const box =
      (style.outside && standOff(around(style.outside, x, y), style.outside.x)) ??
      spots.map((spot) => ({ ...spot, width, height })).find((spot) => this.free(spot)) ??
      (style.leader ? standOff(spiral(x, y)) : undefined);
    if (!box) return false;
    this.reserve(box);
    this.placed.push({ ...box, text });
    const snap = (value: number) => Math.round(value * this.ratio) / this.ratio;
    if (style.plate) {
      Object.assign(this.context, { globalAlpha: 0.8 * alpha, fillStyle: this.halo });
      this.context.beginPath();
      this.context.roundRect(box.x, box.y, width, height, 6);
      this.context.fill();
    }
    this.context.globalAlpha = alpha;
    this.context.drawImage(sprite, snap(box.x), snap(box.y), width, height);
    this.context.globalAlpha = 1;
    return true;
  }

  /** At the first of `ends` that has room. The text runs away from `from`. */
  private standOff(
    point: Xy,
    ends: Xy[],
    from: number,
    width: number,
    height: number,
    colour: string,
  ): Box | undefined {
    for (const [x, y] of ends) {
      const box = { x: x < from ? x - width : x, y: y - height / 2, width, height };
      if (!this.free(box)) continue;
      Object.assign(this.context, { strokeStyle: colour, lineWidth: 0.6, globalAlpha: 0.6 });
      this.context.globalCompositeOperation = "destination-over"; // beneath the labels that it crosses
      this.context.stroke(new Outline(`M${point.join(" ")}L${x} ${y}`));
      this.context.globalCompositeOperation = "source-over";
      return box;
    }
  }

  private free({ x, y, width, height }: Box): boolean {
    if (x < 0 || y < 0 || x + width > this.width || y + height > this.height) return false;
    for (let line = Math.floor(y / CELL); line * CELL < y + height; line++) {
      for (let column = Math.floor(x / CELL); column * CELL < x + width; column++) {
        if (this.taken[line * this.columns + column]) return false;
      }
    }
    return true;
  }

  private sprite(full: string, font: string, colour: string): HTMLCanvasElement {
    const characters = [...full];
    const text = characters.length > LONGEST ? `${characters.slice(0, LONGEST - 1).join("")}…` : full;
    const stacked = /[\p{M}\p{sc=Arabic}]/u.test(text) ? 1.5 : 1; // with marks above and below the line
    const height = stacked * Number(font.match(/([\d.]+)px/)?.[1]) + 2 * PAD - 1;
    const sprite = document.createElement("canvas");
    this.context.font = font;
    sprite.width = Math.ceil((this.context.measureText(text).width + 2 * PAD) * this.ratio);
    sprite.height = Math.ceil(height * this.ratio);
    const pen = penFor(sprite, { willReadFrequently: true });
    pen.setTransform(this.ratio, 0, 0, this.ratio, 0, 0);
    Object.assign(pen, { font, textBaseline: "middle", lineJoin: "round", lineWidth: 4 });
    Object.assign(pen, { strokeStyle: this.halo, fillStyle: colour, textRendering: "optimizeSpeed" });
    pen.strokeText(text, PAD, height / 2 + 0.5);
    pen.fillText(text, PAD, height / 2 + 0.5);
    return sprite;
  }
}

const polar = (x: number, y: number, reach: number, angle: number): Xy => [
  x + reach * Math.cos(angle),
  y + reach * Math.sin(angle),
];

/** Outward from a point by the golden angle. */
const spiral = (x: number, y: number) =>
  Array.from({ length: 60 }, (_, turn) => polar(x, y, 20 + turn, turn * 2.4));

/** Places on and just beyond a circle, those nearest to the point first. */
function around(circle: Circle, x: number, y: number): Xy[] {
  const facing = Math.atan2(y - circle.y, x - circle.x);
  const away = ([endX, endY]: Xy) => Math.hypot(endX - x, endY - y);
  return Array.from({ length: 6 * 21 }, (_, at) =>
    polar(circle.x, circle.y, circle.radius + 12 * (at % 6), facing + 0.04 * (Math.floor(at / 6) - 10)),
  ).sort((a, b) => away(a) - away(b));
}
