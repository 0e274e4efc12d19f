// How it works: each stage with this run's own counts, and one pair that it trained on.
import { type Child, count, el, fixed } from "../../host/dom";
import type { TrainingReport, Word2VecData } from "../../python";

const percent = (share: number) => `${Number((100 * share).toPrecision(2))}%`;
const stage = (name: string, ...text: Child[]) => el("p", {}, el("strong", {}, `${name} `), ...text);
const line = (tag: "td" | "th", cells: Child[]) => el("tr", {}, ...cells.map((cell) => el(tag, {}, cell)));

export function method({ report, engine, atlas }: Word2VecData, step: number): HTMLElement[] {
  const layout =
    engine === "tsne"
      ? "t-SNE carries on from the epoch before, and never sees a later one. Gaps between groups mean little."
      : "Each epoch is shown along its own two directions of most variance.";
  const clusters = `Colours are ${atlas?.cluster_words.length ?? "k"} clusters (k-means) of the last epoch's vectors.`;
  const map = stage(
    "The map.",
    `${layout} Each map is scaled to one size and turned to match the one before. ${clusters}`,
  );
  return report ? [...preparation(report, step), ...learning(report, step), map] : [map];
}

function preparation(report: TrainingReport, step: number): HTMLElement[] {
  const { min_count, subsample, window, negatives } = report.settings;
  const epoch = Math.max(1, step);
  const ran = epoch <= report.pairs.length;
  const thinning = subsample
    ? `A word with the share f of the text is kept with the chance √(t / f), where t = ${Number(subsample.toPrecision(2))}.`
    : "It is switched off.";
  const odds = report.odds.map(({ word, count: times, kept, share, noise }) =>
    line("td", [word, count(times), percent(share), percent(kept), percent(noise)]),
  );
  return [
    stage(
      "1. Cleaning.",
      `Without capitals, headings and punctuation, the text is ${count(report.words_read)} words, `,
      `${count(report.distinct_read)} of them different.`,
    ),
    stage(
      "2. Minimum count.",
      `${count(report.vocabulary)} occur at least ${min_count} times, and make up ${count(report.words)} words.`,
    ),
    stage("3. Subsampling.", thinning, ran && ` Epoch ${epoch} kept ${count(report.survivors[epoch - 1])}.`),
    stage(
      "4. Window.",
      `Each word is paired with up to ${window} on either side`,
      ran ? `: ${count(report.pairs[epoch - 1])} pairs in epoch ${epoch}.` : ".",
    ),
    stage("5. Negatives.", `Each pair gets ${negatives} random words, drawn by count to the power 0.75.`),
    el(
      "table",
      { className: "mono odds" },
      line("th", ["word", "count", "of text", "kept", "of negatives"]),
      ...odds,
    ),
  ];
}

function learning({ example, settings, vocabulary }: TrainingReport, step: number): HTMLElement[] {
  const passage = example.passage.flatMap(([word, role]) => [el("span", { className: role }, word), " "]);
  const beliefs = example.beliefs[step].map((belief, i) => {
    const bar = el("span", { className: "track" }, el("i", { style: `width: ${100 * belief}%` }));
    return line("td", [example.targets[i], i ? "negative" : "context", bar, fixed(belief, 2)]);
  });
  return [
    stage(
      "6. Two tables.",
      `Each holds ${count(vocabulary)} × ${settings.dimensions} numbers: v for a word as centre, u as context. `,
      `Every pair nudges both to lower its loss, at a rate that falls from ${settings.learning_rate} to 0. The panels use v.`,
    ),
    el(
      "p",
      { className: "formula" },
      "−log σ(v · u",
      el("sub", {}, "context"),
      ") − Σ log σ(−v · u",
      el("sub", {}, "negative"),
      ")",
    ),
    stage("One real pair,", "from the first epoch. Subsampling dropped the struck words."),
    el("p", { className: "passage mono" }, ...passage),
    el("p", {}, `σ(v · u), the model's belief at epoch ${step} that each stood beside “${example.centre}”:`),
    el("table", { className: "mono beliefs" }, ...beliefs),
  ];
}
