// The colour layers. Probing a word outranks the chosen layer, and the chosen layer outranks categories.
import { button } from "../../controls/inputs";
import { key, marker, scale, stroke } from "../../controls/legend";
import { type Child, el, fixed } from "../../host/dom";
import { css, mix, type Palette, type Rgb, ramp, rgb, THERMAL_STOPS } from "../../host/palette";
import type { Ints, Scored } from "../../python";
import type { PointCloud } from "../../stage/points";
import { classColours, entries, KINDS, type Kind, type Neighbour } from "../inspector/data";
import { named } from "../inspector/panel";

export const LAYERS = { region: "Topic", category: "Category", thermal: "Thermal", kept: "Kept" };
export type Layer = keyof typeof LAYERS;

export interface Look {
  layer: Layer;
  /** An index into `data.ks`. */
  step: number;
  point: number;
  probing?: Record<Kind, Neighbour[]>;
  /** Of the selected rows: a bit for each point, and how many are set. */
  selected?: { lit: Ints; count: number };
}

const scored = ({ layer }: Look) => layer === "thermal" || layer === "kept";

const MOST_KEYS = 10;
type OnClass = (condition: string) => void;

/** Write each point's colour, size and shape. */
export function paint(cloud: PointCloud, data: Scored, look: Look, palette: Palette): void {
  const count = data.labels.length - data.added.length;
  const size = Math.max(count > 300_000 ? 1.4 : 2.2, Math.min(10.5, 62 / count ** 0.3));
  const codes = look.layer === "region" ? undefined : data.column?.codes;
  const fade = (colour: Rgb) => (look.probing ? mix(colour, rgb(palette.background), 0.66) : colour);
  const [colours, shade] = layerColours(data, look, palette);
  const faded = colours.map(fade);
  for (let i = 0; i < count; i++) {
    const colour = faded[shade(i)];
    cloud.tints[3 * i] = colour[0];
    cloud.tints[3 * i + 1] = colour[1];
    cloud.tints[3 * i + 2] = colour[2];
    cloud.shapes[i] = codes ? codes[i] % 4 : 0;
  }
  cloud.sizes.fill(look.probing ? 0.8 * size : size);
  if (look.selected) standOut(cloud, look.selected, count, palette);
  for (const star of stars(data)) cloud.sizes[star] = 17;
  for (const { first } of data.added) {
    cloud.tints.set(rgb(palette.accent), 3 * first);
    cloud.shapes[first] = 1;
  }
  if (scored(look)) for (let i = 0; data.rows && i < data.rows.length; i++) cloud.sizes[data.rows[i]] = 5;
  for (const [kind, neighbours] of look.probing ? entries(look.probing) : []) {
    for (const { index } of neighbours) {
      cloud.tints.set(
        mix(rgb(palette[kind]), rgb(palette.background), kind === "missing" ? 0.2 : 0),
        3 * index,
      );
      cloud.sizes[index] = 11;
    }
  }
  if (look.point < 0) return;
  if (look.probing) cloud.tints.set(rgb(palette.ink), 3 * look.point);
  cloud.sizes[look.point] = 13;
}

/** The others turn grey, and the selected grow, the more so the fewer they are. */
function standOut(
  { tints, sizes }: PointCloud,
  { lit, count }: Required<Look>["selected"],
  points: number,
  palette: Palette,
): void {
  const [grey, size] = [
    mix(rgb(palette.faint), rgb(palette.background), 0.35),
    Math.min(9, 40 / count ** 0.3),
  ];
  for (let i = 0; i < points; i++) {
    if (lit[i >> 3] & (1 << (i & 7))) sizes[i] = Math.max(sizes[i], size);
    else {
      tints.set(grey, 3 * i);
      sizes[i] *= 0.7;
    }
  }
}

/** The few colours that the layer can take, and which of them each point has. */
function layerColours(data: Scored, look: Look, palette: Palette): [Rgb[], (point: number) => number] {
  const [k, width] = [data.ks[look.step], data.ks.length];
  const counts = Array.from({ length: 2 * k + 1 }, (_, i) => (i - k) / k);
  if (!scored(look)) {
    const column = look.layer === "category" ? data.column : null;
    const [colours, codes] = [classColours(column, palette), column?.codes ?? data.regionCodes];
    return [colours, (point) => (codes ? codes[point] % colours.length : 0)];
  }
  const thermal = look.layer === "thermal";
  const values = thermal ? data.balance : data.kept;
  const shades = new Uint8Array(data.labels.length).fill(counts.length); // outside the sample
  for (let slot = 0; slot * width < values.length; slot++) {
    shades[data.rows ? data.rows[slot] : slot] = values[slot * width + look.step] + k;
  }
  const scale = thermal ? ramp(palette.diverging, THERMAL_STOPS) : ramp(palette.sequential);
  return [[...counts.map(scale), rgb(palette.line)], (point) => shades[point]];
}

/** The points that were added, or are being followed where the others stand back. */
export function stars({ column, labels, added }: Scored): number[] {
  if (!column || column.rest < 0) return added.map(({ first }) => first);
  return [...labels.keys()].filter((i) => column.codes[i] !== column.rest);
}

export function legend(data: Scored, look: Look, palette: Palette, onClass?: OnClass): Child[] {
  const probing = entries(KINDS).map(([kind, { title, dash }]) => key(stroke(palette[kind], dash), title));
  const unscored = data.rows && scored(look) && key(marker(palette.line), "not in the sample");
  return [
    ...layerLegend(data, look, palette, onClass),
    unscored,
    data.added.length > 0 && key(marker(palette.accent, 1), "added, and not in the scores"),
    look.probing && el("div", { className: "kinds" }, ...probing),
  ];
}

function layerLegend(data: Scored, look: Look, palette: Palette, onClass?: OnClass): Child[] {
  const k = data.ks[look.step];
  if (look.layer === "kept") {
    return [scale(`Real neighbours kept, of ${k}`, palette.sequential, ["none", "half", "all"])];
  }
  if (look.layer === "thermal") {
    const ticks = THERMAL_STOPS.filter((_, i) => i % 2 === 0).map((at) => fixed(at, at % 1 ? 2 : 0, true));
    const bar = scale("", palette.diverging, ticks.with(0, "−1 tears").with(4, "+1 crowds"));
    bar.firstElementChild?.append("Thermal camera — local contribution to ", named("B_NX"), `(${k})`);
    return [bar];
  }
  if (data.regionCodes && (look.layer === "region" || !data.column))
    return [`Colours mark topics. Come closer to read ${data.prose ? "finer ones" : "the words"}.`];
  const values = data.column?.values ?? [];
  const colours = classColours(data.column, palette);
  const keys = values.map((value, i) => {
    const entry = key(marker(css(colours[i % colours.length]), i), value);
    if (!onClass) return entry;
    const link = button(entry, () => onClass(data.column?.conditions[i] ?? ""), "Select these");
    return Object.assign(link, { className: "link" });
  });
  if (keys.length <= MOST_KEYS) return keys;
  const rest = el("div", { className: "card" }, ...keys.slice(MOST_KEYS / 2));
  const more = el("details", {}, el("summary", {}, `and ${keys.length - MOST_KEYS / 2} more`), rest);
  return [...keys.slice(0, MOST_KEYS / 2), more];
}
