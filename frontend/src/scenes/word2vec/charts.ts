// The loss and WordSim-353 curves, and the bars of a similarity.
import { key, stroke } from "../../controls/legend";
import { el, fixed, svg } from "../../host/dom";
import type { Palette } from "../../host/palette";
import type { Closeness, TrainingReport } from "../../python";

const [WIDTH, HEIGHT, PAD] = [170, 58, 5];

export function progressCharts(report: TrainingReport, step: number, { categories }: Palette): HTMLElement[] {
  const { epochs } = report.settings;
  const { pairs, total } = report.wordsim[0];
  const agreement = `Rank correlation with people's ratings, on the ${pairs} of ${total} pairs in the vocabulary`;
  const scores = report.wordsim.map(({ spearman }) => spearman);
  return [
    growing(
      "Loss",
      "The mean loss of a pair during the epoch",
      [null, ...report.losses],
      epochs,
      step,
      categories[0],
    ),
    growing("WordSim-353", agreement, scores, epochs, step, categories[2]),
  ];
}

/** A curve on an axis of all the planned epochs, so that it grows to the right while training goes on. */
function growing(
  name: string,
  title: string,
  values: (number | null)[],
  epochs: number,
  step: number,
  colour: string,
): HTMLElement {
  const known = values.flatMap((value, epoch) => (value === null ? [] : [{ value, epoch }]));
  const [low, high] = [Math.min, Math.max].map((pick) => pick(...known.map(({ value }) => value)));
  const x = (epoch: number) => PAD + ((WIDTH - 2 * PAD) * epoch) / epochs;
  const y = (value: number) =>
    HEIGHT - PAD - (HEIGHT - 2 * PAD) * (high > low ? (value - low) / (high - low) : 0.5);
  const points = known.map(({ value, epoch }) => `${x(epoch)},${y(value)}`).join(" ");
  const now = values[step] ?? null;
  const chart = svg(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, "aria-hidden": "true" },
    svg("path", { d: `M${x(step)} 0V${HEIGHT}`, stroke: "var(--faint)" }),
    svg("polyline", { points, fill: "none", stroke: colour, "stroke-width": 2, "stroke-linejoin": "round" }),
    now !== null && svg("circle", { cx: x(step), cy: y(now), r: 3.5, fill: colour }),
  );
  const ends = known.length ? `${fixed(known[0].value, 2)} → ${fixed(known[known.length - 1].value, 2)}` : "";
  const head = el("figcaption", {}, name, el("output", {}, now === null ? "–" : fixed(now, 3)));
  const foot = el("small", { className: "mono muted" }, ends || (values.length > 1 && "too few rated pairs"));
  return el("figure", { title }, head, chart, foot);
}

/** One bar an epoch. The tick on each is a typical pair, without which a cosine of 0.9 would mislead. */
export function similarityBars(
  { cosines, typical }: Closeness,
  epochs: number[],
  step: number,
): HTMLElement[] {
  const low = Math.min(0, ...cosines, ...typical);
  const at = (value: number) => (100 * (value - low)) / (1 - low);
  const rows = cosines.map((cosine, i) => {
    const bar = `left: ${at(Math.min(0, cosine))}%; width: ${Math.abs(at(cosine) - at(0))}%`;
    const marks = [el("i", { style: bar }), el("b", { style: `left: ${at(typical[i])}%` })];
    const cells = [
      el("span", {}, `${epochs[i]}`),
      el("span", { className: "track" }, ...marks),
      fixed(cosine, 3),
    ];
    return el("li", { className: i === step ? "now" : "" }, ...cells);
  });
  const head = el(
    "p",
    { className: "verdict" },
    el("strong", {}, fixed(cosines[step], 3)),
    ` cosine at epoch ${epochs[step]}`,
  );
  const tick = key(stroke("var(--ink)"), `a typical pair of words: ${fixed(typical[step], 3)}`);
  return [head, el("ol", { className: "bars mono" }, ...rows), el("p", { className: "muted tick" }, tick)];
}
