// Metrics Grid: models down, engines across, and in each cell four curves, their values and a preview.
import { curves } from "../../controls/curve";
import { button, pngButton } from "../../controls/inputs";
import { key, stroke } from "../../controls/legend";
import { type Child, el, fill, fixed } from "../../host/dom";
import type { Host, Scene } from "../../host/host";
import { snapshot } from "../../host/snapshot";
import type { GridCell, GridData } from "../../python";
import { entries, METRICS, type Metric, metricColour } from "../inspector/data";
import { KScrubber } from "../inspector/k";
import { named } from "../inspector/panel";
import { preview } from "./preview";

export { default as css } from "./grid.css";

const SHORT: Record<Metric, string> = { trustworthiness: "T", continuity: "C", q_nx: "Q", b_nx: "B" };
const DASHES: Record<Metric, number[]> = { trustworthiness: [], continuity: [4, 2], q_nx: [], b_nx: [] };

export function create(host: Host): Scene<GridData> {
  let grid: GridData;
  const previews = new WeakMap<object, HTMLElement>();
  const k = new KScrubber(host, () => draw());
  const verdict = el("p", { className: "verdict" });
  const table = el("div", { className: "grid" });
  const keys = entries(METRICS).map(([metric, { title, meaning }]) => {
    const line = stroke(metricColour(host.palette, metric), DASHES[metric]);
    return Object.assign(key(line, named(title)), { title: meaning });
  });
  const scales = el("span", { className: "muted" });
  const notes = ["S: silhouette", el("b", { className: "best" }, "best of its model")];
  const legend = el("div", { className: "legend" }, ...keys, ...notes.map((note) => el("span", {}, note)));
  const png = el(
    "div",
    { className: "tools" },
    pngButton(() => snapshot(host, "metrics-grid.png")),
  );
  host.root.append(
    el(
      "div",
      { className: "sheet" },
      el("header", {}, k.element, legend, png),
      table,
      el("footer", {}, verdict, scales),
    ),
  );

  const choose = (cell: GridCell) => host.go({ cell: cell.name });

  function value(name: string, number: number | null, best: boolean, colour: string, signed = false): Child {
    const text = number === null ? "–" : fixed(number, 3, signed);
    const title = best ? "The best of this model's engines" : "";
    return el(
      "span",
      { className: best ? "best" : "", title },
      el("i", { style: `color: ${colour}` }, name),
      text,
    );
  }

  function drawCell(cell: GridCell, name: string): HTMLElement {
    const { result } = cell;
    if (!result) return el("div", { className: "cell waiting muted" }, cell.message);
    if (!previews.has(result)) previews.set(result, preview(result.positions, result.codes, host.palette));
    const mark = k.step / (grid.ks.length - 1 || 1);
    const line = (metric: Metric) => ({
      values: result.curves[metric],
      colour: metricColour(host.palette, metric),
      dash: DASHES[metric].join(" "),
    });
    const chart = (metrics: Metric[], range: number[]) =>
      el(
        "div",
        { className: "plot" },
        curves(metrics.map(line), range, mark),
        ...[range[1], range[0]].map((end) => el("small", {}, fixed(end, 2).replace(/\.?0+$/, "") || "0")),
      );
    const values = entries(SHORT).map(([metric, short]) =>
      value(
        short,
        result.curves[metric][k.step],
        result.best[metric][k.step],
        line(metric).colour,
        metric === "b_nx",
      ),
    );
    const more = button("Details", () => choose(cell), `${name}: co-ranking matrix and 3D view`);
    const open = button(
      "Fly →",
      () => host.open("", { ...grid.link, model: cell.model, engine: cell.engine, k: `${grid.ks[k.step]}` }),
      `${name} in Manifold`,
    );
    return el(
      "div",
      {
        className: host.live ? "cell live" : "cell",
        role: "group",
        ariaLabel: name,
        onclick: (event) => event.target instanceof HTMLButtonElement || choose(cell),
      },
      el(
        "div",
        { className: "charts" },
        chart(["trustworthiness", "continuity", "q_nx"], grid.scales.upper),
        chart(["b_nx"], grid.scales.b_nx),
        el(
          "div",
          { className: "ks" },
          ...[`K = ${grid.ks[0]}`, `${grid.ks.at(-1)}`].map((end) => el("small", {}, end)),
        ),
      ),
      el("div", { className: "side" }, previews.get(result), host.live && el("div", {}, more, open)),
      el(
        "div",
        { className: "values mono" },
        ...values,
        value("S", result.silhouette, result.best.silhouette[0], host.palette.muted),
      ),
    );
  }

  function draw(): void {
    const heads = grid.engines.map(({ title, apart }) =>
      el("h2", { className: apart ? "apart" : "" }, title),
    );
    const rows = grid.models.flatMap((model) => {
      const head = el("h3", {}, model.title, el("small", { className: "muted" }, model.about));
      if (model.failure) return [head, el("p", { className: "cell failure" }, model.failure)];
      const cells = grid.cells.filter((cell) => cell.model === model.name);
      const drawn = cells.map((cell, column) => {
        const { title, apart } = grid.engines[column];
        const element = drawCell(cell, `${model.title}, ${title}`);
        element.classList.toggle("apart", apart);
        element.dataset.engine = title;
        return element;
      });
      return [head, ...drawn];
    });
    table.style.setProperty("--columns", `${grid.engines.length}`);
    fill(table, el("span"), ...heads, ...rows);
    verdict.textContent = grid.verdicts[k.step] ?? "";
  }

  return {
    update(data) {
      grid = data;
      k.offer(grid.ks);
      const [upper, lower] = [grid.scales.upper.join(" to "), fixed(grid.scales.b_nx[1], 2)];
      scales.textContent = `Every chart: K from 1 to ${grid.ks.at(-1)}; above, ${upper}; below, ±${lower}.`;
      draw();
    },
  };
}
