// The ways to lay words out: along one scale, across two, or around a centre.
import { fixed } from "../../host/dom";
import { MONO, SERIF } from "../../host/fonts";
import type { Palette } from "../../host/palette";
import { type Figure, line, type Mark, type Sheet } from "./plot";

export interface Scale {
  low: string;
  high: string;
  values: number[];
}

const END = `italic 17px ${SERIF}`;
const TICK = `10px ${MONO}`;
const LANE = 18;
const CHARACTER = 7.3;

/** From values to pixels between `from` and `to`, with round ticks. */
function ruler(values: number[], from: number, to: number) {
  const [least, most] = values.length ? [Math.min(...values), Math.max(...values)] : [0, 0];
  const [low, span] = most - least > 1e-4 ? [least, most - least] : [least - 0.1, 0.2];
  const step = [0.01, 0.02, 0.05, 0.1, 0.2].find((size) => (size * Math.abs(to - from)) / span > 55) ?? 0.5;
  const first = Math.ceil(low / step);
  const ticks = Array.from(
    { length: Math.floor((low + span) / step) - first + 1 },
    (_, i) => (first + i) * step,
  );
  return { at: (value: number) => from + ((value - low) / span) * (to - from), ticks };
}

function caption({ pen, labels }: Sheet, text: string, x: number, y: number, side: number, colour: string) {
  pen.font = END;
  labels.place(text, x + side * (pen.measureText(text).width / 2 + 4), y, { colour, font: END, gap: 0 });
}

function verticals(sheet: Sheet, x: ReturnType<typeof ruler>, bottom: number, palette: Palette): void {
  for (const tick of x.ticks)
    line(sheet, `M${x.at(tick)} 0V${bottom}`, palette[tick ? "line" : "muted"], 0.55);
  for (const tick of x.ticks) {
    sheet.labels.place(fixed(tick, 2), x.at(tick), bottom + 11, {
      colour: palette.muted,
      font: TICK,
      gap: 0,
    });
  }
}

function ends(sheet: Sheet, { low, high }: Scale, { ink }: Palette): void {
  if (low) caption(sheet, `← ${low}`, 2, sheet.height - 13, 1, ink);
  caption(sheet, `${high} →`, sheet.width - 2, sheet.height - 13, -1, ink);
}

export function spectrum(marks: Mark[], scale: Scale, palette: Palette): Figure {
  const rule = (width: number) => ruler(scale.values, 16, width - 84);
  return {
    description: `The words from ${scale.low} to ${scale.high}`,
    marks,
    places(width, height) {
      // Each word takes the free lane nearest the middle; with none free, it is a dot on the baseline.
      const count = Math.max(1, Math.floor((height - 36) / LANE));
      const lanes = Array.from({ length: count }, (_, lane) => ({ lane, spans: [] as number[][] }));
      lanes.sort((a, b) => Math.abs(a.lane - count / 2 + 0.6) - Math.abs(b.lane - count / 2 + 0.6));
      const { at } = rule(width);
      return marks.flatMap(({ label, strong }, i) => {
        const x = at(scale.values[i]);
        const [left, right] = [x - 5, x + 21 + label.length * CHARACTER * (strong ? 1.3 : 1)];
        const free = lanes.find(({ spans }) => spans.every(([from, to]) => to < left || from > right));
        free?.spans.push([left, right]);
        return [x, free ? LANE * free.lane + LANE / 2 : height - 26];
      });
    },
    backdrop(sheet) {
      line(sheet, `M0 ${sheet.height - 26}H${sheet.width}`, palette.faint);
      ends(sheet, scale, palette);
      verticals(sheet, rule(sheet.width), sheet.height - 26, palette);
      sheet.labels.reserve({ x: 0, y: sheet.height - 33, width: sheet.width, height: 14 }); // no word on the line
    },
  };
}

export function scatter(marks: Mark[], across: Scale, up: Scale, palette: Palette): Figure {
  const rules = (width: number, height: number) => [
    ruler(across.values, 52, width - 44),
    ruler(up.values, height - 52, 34),
  ];
  return {
    description: `The words from ${across.low} to ${across.high}, and from ${up.low} up to ${up.high}`,
    leaders: true,
    marks,
    places(width, height) {
      const [x, y] = rules(width, height);
      return marks.flatMap((_, i) => [x.at(across.values[i]), y.at(up.values[i])]);
    },
    backdrop(sheet) {
      const [x, y] = rules(sheet.width, sheet.height);
      for (const tick of y.ticks)
        line(sheet, `M40 ${y.at(tick)}H${sheet.width}`, palette[tick ? "line" : "muted"], 0.55);
      ends(sheet, across, palette);
      caption(sheet, `↑ ${up.high}`, 2, 13, 1, palette.ink);
      if (up.low) caption(sheet, `↓ ${up.low}`, 2, sheet.height - 38, 1, palette.ink);
      verticals(sheet, x, sheet.height - 26, palette);
      for (const tick of y.ticks) {
        sheet.labels.place(fixed(tick, 2), 20, y.at(tick), { colour: palette.muted, font: TICK, gap: 0 });
      }
    },
  };
}

/** The first mark in the middle and the others ever farther out, in order. Rings give their cosines. */
export function dial(
  marks: Mark[],
  angles: ArrayLike<number>,
  cosines: ArrayLike<number>,
  palette: Palette,
): Figure {
  const count = marks.length - 1;
  const reach = (rank: number) => (rank ? 0.2 + 0.8 * (rank / count) ** 0.65 : 0);
  const radii = (width: number, height: number) => [width / 2 - 34, height / 2 - 18];
  return {
    description: `A map of the ${count} words nearest to ${marks[0].label}`,
    leaders: true,
    marks,
    places(width, height) {
      const [wide, tall] = radii(width, height);
      return marks.flatMap((_, i) => [
        width / 2 + wide * reach(i) * Math.sin(angles[i]),
        height / 2 - tall * reach(i) * Math.cos(angles[i]),
      ]);
    },
    backdrop(sheet, at) {
      const [x, y] = [sheet.width / 2, sheet.height / 2];
      for (const [i, { colour }] of marks.entries()) {
        line(sheet, `M${at[0]} ${at[1]}L${at[2 * i]} ${at[2 * i + 1]}`, colour, 0.2);
      }
      for (const rank of new Set([0.08, 0.42, 1].map((share) => Math.ceil(share * count)))) {
        const [wide, tall] = radii(sheet.width, sheet.height).map((radius) => radius * reach(rank));
        line(sheet, `M${x} ${y - tall}a${wide} ${tall} 0 1 0 .01 0`, palette.faint, 1, [2, 4]);
        sheet.labels.place(fixed(cosines[rank], 2), x, y - tall, {
          colour: palette.muted,
          font: TICK,
          gap: 0,
        });
      }
    },
  };
}
