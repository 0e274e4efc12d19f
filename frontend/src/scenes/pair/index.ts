// Two words side by side: the axes that part them, and whose neighbours are whose.
import { key, marker } from "../../controls/legend";
import { el, fill, fixed } from "../../host/dom";
import type { Host, Scene } from "../../host/host";
import type { Pair, WithTrail } from "../../python";
import { scatter } from "../words/figures";
import { bars, barsLegend, part, title, toolbar } from "../words/parts";
import { WordPlot } from "../words/plot";

export { default as css } from "../words/words.css";

export function create(host: Host): Scene<WithTrail<Pair>> {
  const { palette } = host;
  const [plot, side, legend] = [new WordPlot(host), part("side roomy"), part("legend")];
  const sheet = part(
    "sheet two",
    side,
    part("panel", part("head", el("h2", {}, "Neighbours"), legend), plot.element),
  );
  const showTrail = toolbar(host, sheet, "features", "Features");

  return {
    update({ result, trail }) {
      const { labels, cosines, near } = result;
      const names = labels.slice(0, 2);
      const keys = (lead: string) => names.map((name, i) => key(marker(palette.categories[i]), lead + name));
      showTrail(trail, labels[0]);
      fill(
        side,
        part("figure", el("b", {}, fixed(result.cosine, 3)), `cosine of ${names.join(" and ")}`),
        title("Axes that part them", "first less second"),
        part("legend", ...keys("")),
        ...bars(host, result, result.salient, 2),
        barsLegend(),
      );
      fill(legend, ...keys("of "), key(marker(palette.ink), "of both"));
      const rows = labels.map((_, row) => row).slice(2);
      const marks = rows.map((row) => {
        const [first, second] = [near[2 * row], near[2 * row + 1]];
        return { label: labels[row], colour: first && second ? palette.ink : palette.categories[second] };
      });
      const [x, y] = names.map((name, i) => ({
        low: "",
        high: `cosine with ${name}`,
        values: rows.map((row) => cosines[2 * row + i]),
      }));
      plot.show(scatter(marks, x, y, palette));
    },
  };
}
