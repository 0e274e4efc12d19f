// One word: the axes that it loads on, a map of its neighbours, and their spectrum along any axis.
import { segmented } from "../../controls/inputs";
import { el, fill, fixed, percent } from "../../host/dom";
import type { Host, Scene } from "../../host/host";
import type { Direction, Wander, WithTrail } from "../../python";
import { dial, scatter, spectrum } from "../words/figures";
import { bars, barsLegend, part, title, toolbar, wordButton, wordRow } from "../words/parts";
import { type Mark, WordPlot } from "../words/plot";
import { type NamedScale, ScaleMenu, scalesOf } from "../words/scales";

export { default as css } from "../words/words.css";

const PLOTS = { map: "Map", scatter: "Two axes" };

const discovered = ({ directions, labels, along }: Wander): NamedScale[] =>
  directions.map(({ high, low, share }, column) => ({
    name: `direction ${column + 1}`,
    high: high[0],
    low: low[0],
    about: `Found by PCA: ${percent(share)} of the variance among these neighbours.`,
    values: labels.map((_, row) => along[row * directions.length + column]),
  }));

export function create(host: Host): Scene<WithTrail<Wander>> {
  const { palette } = host;
  let data: Wander;
  const [map, strip] = [new WordPlot(host), new WordPlot(host)];
  const across = new ScaleMenu(host, "axis", "Axis of the spectrum", draw);
  const up = new ScaleMenu(host, "up", "Upward axis", draw);
  const plot = () => host.choice("plot", ["map", "scatter"]);
  const plots = segmented("Plot", PLOTS, plot(), (chosen) => {
    host.go({ plot: chosen === "map" ? null : chosen });
    draw();
  });
  const [side, list, mapNote, stripNote] = [part("side"), part("list"), el("small"), el("small")];
  const steer = across.steerButton(() => data.axes);
  const sheet = part(
    "sheet wander",
    side,
    part("panel", part("head", plots.element, up.element, mapNote), map.element),
    part("near", title("Nearest", "cosine"), list),
    part(
      "panel strip",
      part("head", el("h2", {}, "Spectrum"), across.element, steer, stripNote),
      strip.element,
    ),
  );
  const showTrail = toolbar(host, sheet, "features", "Features");

  function highlight(label?: string): void {
    map.highlight(label);
    strip.highlight(label);
    for (const row of list.querySelectorAll<HTMLElement>(".word"))
      row.classList.toggle("chosen", row.dataset.word === label);
  }
  map.onHover = strip.onHover = highlight;
  list.onpointerover = ({ target }) =>
    highlight((target as Element).closest<HTMLElement>(".word")?.dataset.word);
  list.onpointerleave = () => highlight();

  function direction({ low, high, share, resembles }: Direction, number: number): HTMLElement {
    const text = `${percent(share)}${resembles ? ` · like ${resembles}` : ""}`;
    const choose = el(
      "button",
      { className: "link", value: `direction ${number + 1}`, title: "Show its spectrum" },
      text,
    );
    const end = (words: string[]) => part("end", ...words.map((word) => wordButton(host, word)));
    return part("direction", end(low), ...across.adopt([choose]), end(high));
  }

  function draw(): void {
    const marks: Mark[] = data.labels.map((label, i) => ({
      label,
      colour: i ? palette.categories[data.groups[i]] : palette.accent,
      strong: !i,
    }));
    const scales = [...scalesOf(data), ...discovered(data)];
    const [x, y] = [across.offer(scales, data.salient[0]), up.offer(scales, data.salient[1] ?? 1)];
    const flat = plot() === "scatter" && x && y;
    if (steer) steer.hidden = !data.axes.some(({ name }) => name === x?.name);
    up.element.hidden = !flat;
    mapNote.textContent = flat
      ? "upward, against the spectrum's axis"
      : "Rings mark cosine; like words lie side by side.";
    stripNote.textContent = x
      ? `${x.about} Words with no room are dots on the line.`
      : "No axis fits this space.";
    map.show(flat ? scatter(marks, x, y, palette) : dial(marks, data.angles, data.cosines, palette));
    strip.element.hidden = !x;
    if (x) strip.show(spectrum(marks, x, palette));
    fill(
      side,
      title("Axes it loads on", "from the average word"),
      ...across.adopt(bars(host, data, data.salient, 1)),
      barsLegend(),
      title("Directions nearby", "by local PCA; suggestive only"),
      ...data.directions.map(direction),
    );
  }

  return {
    update({ result, trail }) {
      data = result;
      const { labels, cosines } = data;
      showTrail(trail, labels[0]);
      fill(list, ...labels.map((word, i) => i > 0 && wordRow(host, word, fixed(cosines[i], 2), cosines[i])));
      draw();
    },
  };
}
