// The inspector: the chosen word's neighbours and scores, above the scores of the whole layout.

import { curves } from "../../controls/curve";
import { button } from "../../controls/inputs";
import { key, marker, stroke } from "../../controls/legend";
import { type Child, count, el, fill, fixed, still } from "../../host/dom";
import { downloadCsv } from "../../host/download";
import type { Host } from "../../host/host";
import { css } from "../../host/palette";
import type { Counts, Scored, ShownRow } from "../../python";
import {
  classColours,
  detailOf,
  entries,
  isAdded,
  KINDS,
  type Kind,
  METRICS,
  type Metric,
  metricColour,
  type Neighbour,
  probe,
} from "./data";

const noun = ({ prose }: Scored) => (prose ? "text" : "word");

/** "Q_NX" with its subscript. */
export function named(title: string): HTMLElement {
  const [main, sub] = title.split("_");
  return el("span", {}, main, sub && el("sub", {}, sub));
}

export interface Extras {
  /** These two show while no point is chosen. */
  selection?: Child[];
  topics?: Child[];
  /** The chosen point's text and columns. */
  shown?: ShownRow;
}

export class Inspector {
  readonly element = el("aside", { className: "inspector", ariaLabel: "Inspector", tabIndex: 0 });

  constructor(
    private readonly host: Host,
    private readonly onPick: (index: number) => void,
  ) {}

  /** `point` is -1 for none; `step` is an index into `data.ks`. */
  show(data: Scored, point: number, step: number, { selection, topics, shown }: Extras = {}): void {
    const opening = () => selection ?? [...this.invitation(data, step, !topics), ...(topics ?? [])];
    const word = el(
      "div",
      { className: "word" },
      ...(point < 0 ? opening() : this.word(data, point, step, shown)),
    );
    const before = this.element.querySelector(".word");
    const scrolled = before?.textContent === word.textContent ? before?.scrollTop : 0;
    fill(this.element, word, this.scores(data, point, step, point >= 0 || Boolean(selection ?? topics)));
    word.scrollTop = scrolled ?? 0;
  }

  private invitation(data: Scored, step: number, hint: boolean): Child[] {
    const k = data.ks[step];
    const kept = fixed(data.curves.q_nx[step] * k, 1);
    return [
      el("h2", {}, "How true is this picture?"),
      el(
        "p",
        {},
        `Of a ${noun(data)}'s ${k} nearest neighbours in the model, it keeps `,
        el("b", {}, kept),
        " on average.",
      ),
      hint &&
        el(
          "p",
          { className: "muted hint" },
          `Click a ${noun(data)}, or search for one, to see which of its neighbours are real.`,
        ),
    ];
  }

  private word(data: Scored, point: number, step: number, shown?: ShownRow): Child[] {
    const { palette } = this.host;
    const [label, k] = [data.labels[point], data.ks[step]];
    const detail = detailOf(data, point);
    const title = data.prose ? el("h2", {}, `Row ${count(point)}`) : el("h2", { className: "mono" }, label);
    const text = data.prose && el("blockquote", { dir: "auto", tabIndex: 0 }, label);
    if (!detail) {
      const status = this.host.live
        ? "Finding its neighbours…"
        : "A saved view this large has no neighbour lists.";
      return [title, text, el("p", { className: "muted" }, status)];
    }
    const [found, slot] = [probe(detail, point, k), point - detail.first];
    const vector = (from: Float32Array, row: number) =>
      Array.from(from.subarray(3 * row, 3 * row + 3), (value) => fixed(value, 2)).join(" ");
    const fact = (name: Child, value: string, title = "") => [
      el("dt", { title }, name),
      el("dd", { className: "mono" }, value),
    ];
    const badges = (data.column && !isAdded(data, point) ? [data.column] : []).map((column) => {
      const { values, codes } = column;
      const colours = classColours(column, palette);
      const code = codes[point];
      return key(marker(css(colours[code % colours.length]), code), values[code]);
    });
    const places = [
      ...fact("In the scene", vector(data.positions, point), "On the axes drawn: centred, scaled and turned"),
      ...fact("From the engine", vector(detail.coords, slot)),
    ];
    const cells = (shown?.cells ?? []).filter(([name]) => name !== data.column?.name);
    const token = detail.tokenIds?.[slot] ?? -1;
    const id = token >= 0 && el("span", { className: "mono muted" }, `token ${token}`);
    if (isAdded(data, point)) badges.push(key(marker(palette.accent, 1), "added"));
    const csv = button("CSV", () => this.save(label, k, data, found), "Save these neighbours");
    csv.hidden = still;
    const links = entries(this.host.live ? data.elsewhere : {}).map(([page, title]) =>
      button(`${title} →`, () =>
        this.host.open(page, { word: label.replace(data.sentences ? / \d+$/ : /^[␣≈]/, "") }),
      ),
    );
    return [
      el("header", {}, title, csv),
      text,
      el("p", { className: "badges" }, ...badges, id),
      data.sentences && el("p", {}, el("i", {}, data.sentences[point])),
      el(
        "dl",
        { className: "cells" },
        ...cells.flatMap(([name, cell]) => [el("dt", {}, name), el("dd", { dir: "auto" }, cell)]),
      ),
      el(
        "dl",
        {},
        ...fact("Kept", `${found.true.length} of ${k}`),
        ...fact(named("Local B_NX"), fixed(detail.balance[slot * data.ks.length + step] / k, 2, true)),
        ...(data.prose ? [] : places),
      ),
      ...entries(found).map(([kind, neighbours]) => this.table(kind, neighbours, data)),
      el("p", { className: "badges" }, ...links),
    ];
  }

  private table(kind: Kind, neighbours: Neighbour[], data: Scored): HTMLElement {
    const { title, meaning, dash } = KINDS[kind];
    const heading = key(stroke(this.host.palette[kind], dash), el("b", {}, `${title} ${neighbours.length}`));
    const rows = neighbours.map(({ index, cosine, rank, layoutRank }) => {
      const link = button(
        data.prose
          ? el("span", { className: "clamped", dir: "auto" }, data.labels[index])
          : data.labels[index],
        () => this.onPick(index),
      );
      link.className = "link";
      const cells = [link, fixed(cosine, 3), `${rank} → ${layoutRank}`];
      return el("tr", {}, ...cells.map((cell) => el("td", {}, cell)));
    });
    const names = [noun(data), "cosine", "rank → shown"].map((name) => el("th", { scope: "col" }, name));
    return el(
      "table",
      { className: `mono ${kind}` },
      el("caption", {}, heading, el("i", { className: "muted" }, meaning)),
      el("thead", {}, el("tr", {}, ...names)),
      el("tbody", {}, ...rows),
    );
  }

  private scores(data: Scored, point: number, step: number, small: boolean): HTMLElement {
    const { palette } = this.host;
    const detail = detailOf(data, point);
    const own: Partial<Record<Metric, Counts["kept"]>> = { q_nx: detail?.kept, b_nx: detail?.balance };
    const start = (point - (detail?.first ?? 0)) * data.ks.length;
    const chart = (metric: Metric) => {
      const counts = own[metric];
      const lines = [
        { values: data.curves[metric], colour: metricColour(palette, metric), dash: "", width: 1.8 },
      ];
      const mine = counts ? data.ks.map((k, at) => counts[start + at] / k) : [];
      if (counts) lines.push({ values: mine, colour: palette.ink, dash: "2 2", width: 1 });
      const all = [...data.curves[metric], ...mine];
      const reach = Math.max(0.1, ...all.map(Math.abs));
      const range = metric === "b_nx" ? [-reach, reach] : [metric === "q_nx" ? 0 : Math.min(0.5, ...all), 1];
      const value = fixed(data.curves[metric][step], 3, metric === "b_nx");
      const margin = data.margins && !small && ` ± ${fixed(data.margins[step][metric], 3)}`;
      const tick = (at: number) => el("span", {}, fixed(at, 1));
      return el(
        "figure",
        { title: METRICS[metric].meaning },
        el("figcaption", {}, named(METRICS[metric].title), el("output", {}, value, margin)),
        el("div", { className: "ticks" }, tick(range[1]), tick(range[0])),
        el("div", {}, curves(lines, range, step / (data.ks.length - 1 || 1))),
      );
    };
    const sample =
      data.rows &&
      `${data.rows.length.toLocaleString("en")} of ${(data.labels.length - data.added.length).toLocaleString("en")}`;
    const title = `${sample ?? "Whole layout"} at K = ${data.ks[step]}`;
    const silhouette = data.silhouette === null ? "" : ` Silhouette ${fixed(data.silhouette, 3)}.`;
    const margins =
      data.margins && small
        ? `; each within ± ${fixed(Math.max(...Object.values(data.margins[step])), 3)}`
        : "";
    const dotted = point < 0 ? margins : `; dotted: this ${noun(data)}`;
    return el(
      "section",
      { className: small ? "scores small" : "scores" },
      el("h3", {}, title),
      ...entries(METRICS).map(([metric]) => chart(metric)),
      el("p", { className: "muted" }, `K from ${data.ks[0]} to ${data.ks.at(-1)}${dotted}.${silhouette}`),
    );
  }

  private save(label: string, k: number, data: Scored, found: Record<Kind, Neighbour[]>): void {
    const rows = entries(found).flatMap(([kind, neighbours]) =>
      neighbours.map((n) => [
        label,
        k,
        kind,
        data.labels[n.index],
        Number(n.cosine.toFixed(4)),
        n.rank,
        n.layoutRank,
      ]),
    );
    const header = ["token", "K", "kind", "neighbor", "cosine_similarity", "rank_original", "rank_layout"];
    downloadCsv(`${data.prose ? "text" : "token"}_${label.slice(0, 40)}_neighbors.csv`, [header, ...rows]);
  }
}
