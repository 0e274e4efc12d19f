// An analogy as a parallelogram in the plane of its three words, with the answers' shadows on it.
import { el, fill, fixed } from "../../host/dom";
import { SERIF } from "../../host/fonts";
import type { Host, Scene } from "../../host/host";
import type { Palette } from "../../host/palette";
import type { Analogy, WithTrail } from "../../python";
import { part, title, toolbar, wordRow } from "../words/parts";
import { type Figure, line, type Sheet, WordPlot } from "../words/plot";

export { default as css } from "../words/words.css";

type Ranking = [string, number][];

function arrow(sheet: Sheet, [x, y]: number[], [toX, toY]: number[], colour: string): void {
  const angle = Math.atan2(toY - y, toX - x);
  const back = (length: number, turn = 0) =>
    `${toX - length * Math.cos(angle + turn)} ${toY - length * Math.sin(angle + turn)}`;
  line(sheet, `M${x} ${y}L${back(9)}M${back(21, 0.24)}L${back(9)}L${back(21, -0.24)}`, colour);
}

/** Right-to-left words would else change places with each other. */
const isolated = (word: string) => (/\P{ASCII}/u.test(word) ? `\u2068${word}\u2069` : word);

function parallelogram({ inputs, answers, plane }: Analogy, palette: Palette): Figure {
  const points = Array.from({ length: plane.length / 2 }, (_, i) => [plane[2 * i], plane[2 * i + 1]]);
  const inPixels = (width: number, height: number) => {
    const [xs, ys] = [0, 1].map((axis) => points.map((point) => point[axis]));
    const [[left, right], [low, high]] = [xs, ys].map((values) => [Math.min(...values), Math.max(...values)]);
    const scale = Math.min((width - 130) / (right - left || 1), (height - 80) / (high - low || 1));
    return points.map(([x, y]) => [
      width / 2 + (x - (left + right) / 2) * scale,
      height / 2 - (y - (low + high) / 2) * scale,
    ]);
  };
  return {
    description: `${inputs[1]} is to ${inputs[2]} as ${inputs[0]} is to ${answers[0]?.[0]}`,
    marks: [
      ...inputs.map((label) => ({ label, colour: palette.ink, strong: true })),
      ...answers.map(([label], i) => ({
        label,
        colour: i ? palette.muted : palette.accent,
        strong: !i,
        hollow: true,
      })),
    ],
    places: (width, height) => inPixels(width, height).slice(0, -1).flat(),
    backdrop(sheet) {
      const at = inPixels(sheet.width, sheet.height);
      const [word, minus, plus, best] = at;
      const sum = at[at.length - 1];
      line(sheet, `M${minus}L${word}M${plus}L${sum}`, palette.faint, 1, [3, 4]);
      line(sheet, `M${sum}L${best}`, palette.accent, 0.7, [1, 3]);
      arrow(sheet, minus, plus, palette.categories[0]);
      arrow(sheet, word, sum, palette.categories[0]);
      line(sheet, `M${sum}m-5-5l10 10m-10 0l10-10`, palette.ink);
      sheet.labels.place("the sum", sum[0], sum[1], {
        colour: palette.ink,
        font: `italic 17px ${SERIF}`,
        gap: 12,
      });
    },
  };
}

export function create(host: Host): Scene<WithTrail<Analogy>> {
  const [plot, side] = [new WordPlot(host), part("side roomy")];
  const hint = el("small", {}, "Inputs and sum lie in it; the hollow answers are only shadows on it.");
  const panel = part("panel", part("head", el("h2", {}, "The plane of the three words"), hint), plot.element);
  const showTrail = toolbar(host, part("sheet two", side, panel), "features", "Features");
  const rows = (ranking: Ranking) =>
    ranking.map(([word, cosine]) => wordRow(host, word, fixed(cosine, 3), cosine));

  return {
    update({ result, trail }) {
      const { inputs, answers, hidden } = result;
      showTrail(trail, inputs[0]);
      fill(
        side,
        part(
          "figure",
          `${isolated(inputs[0])} − ${isolated(inputs[1])} + ${isolated(inputs[2])} ≈`,
          el("b", {}, answers[0]?.[0] ?? "nothing"),
        ),
        hidden.length > 0 && title("Left out", "inputs that are nearer still"),
        part("left-out", ...rows(hidden)),
        title("Answers", "cosine with the sum"),
        ...rows(answers),
      );
      plot.show(parallelogram(result, host.palette));
    },
  };
}
