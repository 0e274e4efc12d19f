// How to read a scored layout.
import { type Palette, type Rgb, ramp, rgb } from "../../host/palette";
import type { ClassColumn, Detail, Scored } from "../../python";

/** The colours that a column's classes take in turn. Ranges go along the sequential scale. */
export function classColours(column: ClassColumn | null, palette: Palette): Rgb[] {
  if (column && column.rest >= 0) return palette.categories.toSpliced(column.rest, 0, palette.faint).map(rgb);
  if (!column?.ranges) return palette.categories.map(rgb);
  const along = ramp(palette.sequential);
  return column.values.map((_, i) =>
    i < column.ranges ? along((i + 1) / column.ranges) : rgb(palette.muted),
  );
}

export type Metric = "trustworthiness" | "continuity" | "q_nx" | "b_nx";

export type Kind = "true" | "false" | "missing";

export interface Neighbour {
  index: number;
  cosine: number;
  rank: number;
  layoutRank: number;
}

export const KINDS: Record<Kind, { title: string; meaning: string; dash: number[] }> = {
  true: { title: "True", meaning: "near in both", dash: [] },
  false: { title: "False", meaning: "near only in the picture", dash: [6, 4] },
  missing: { title: "Missing", meaning: "near only in the model", dash: [1.5, 4] },
};

export const METRICS: Record<Metric, { title: string; meaning: string }> = {
  trustworthiness: { title: "Trustworthiness", meaning: "1 when no neighbour in the picture is false" },
  continuity: { title: "Continuity", meaning: "1 when no real neighbour is missing" },
  q_nx: { title: "Q_NX", meaning: "The share of real neighbours that the picture keeps" },
  b_nx: { title: "B_NX", meaning: "Above 0 the picture crowds, below 0 it tears" },
};

export const metricColour = (palette: Palette, metric: Metric) =>
  palette.categories[Object.keys(METRICS).indexOf(metric)];

export const entries = <K extends string, V>(record: Record<K, V>) => Object.entries(record) as [K, V][];

/** The detail, if it is of this layout and covers the point. */
export function detailOf({ detail, caption, added }: Scored, point: number): Detail | undefined {
  const covers =
    detail?.caption === caption && point >= detail.first && point < detail.first + detail.coords.length / 3;
  return covers ? detail : added.find(({ first }) => first === point);
}

export function probe(detail: Detail, point: number, k: number): Record<Kind, Neighbour[]> {
  const found: Record<Kind, Neighbour[]> = { true: [], false: [], missing: [] };
  const { original, layout } = detail;
  const width = (3 * original.indices.length) / detail.coords.length;
  for (let rank = 1, at = (point - detail.first) * width; rank <= k; rank++, at++) {
    const [inLayout, inOriginal] = [original.other_ranks[at], layout.other_ranks[at]];
    const real = { index: original.indices[at], cosine: original.cosines[at], rank, layoutRank: inLayout };
    const seen = {
      index: layout.indices[at],
      cosine: layout.cosines[at],
      rank: inOriginal,
      layoutRank: rank,
    };
    found[inLayout <= k ? "true" : "missing"].push(real);
    if (inOriginal > k) found.false.push(seen);
  }
  return found;
}

/** How an address names a point: a text by its row; a word by its label, and by its row too if it repeats. */
export function naming({ labels, prose }: Scored, point: number) {
  const word = (!prose && labels[point]) || null;
  return { word, row: point >= 0 && (word === null || labels.indexOf(word) < point) ? point : null };
}

export const isAdded = ({ labels, added }: Scored, point: number) => point >= labels.length - added.length;
