// The logit lens: what each layer would say after each token.
import { segmented } from "../../controls/inputs";
import { scale } from "../../controls/legend";
import { type Child, clamp, count, el, fill, fixed, still } from "../../host/dom";
import type { Host, Scene } from "../../host/host";
import { ramp } from "../../host/palette";
import type { Lens, LensData } from "../../python";
import { percent } from "../generation/data";
import { entry, remark, title } from "../generation/parts";
import { Frame, frameCss, tokensOf } from "../layers/frame";
import { Heatmap } from "../layers/heatmap";
import { curves, shares } from "./charts";

export const hasTokens = true;
export const css = frameCss;

const COLOURS = { probability: "Probability", entropy: "Entropy", rank: "Rank" };
const [MOST_BITS, DECADES] = [12, 4];
const ROUGH = "The top row is the model itself. Lower rows are a rough reading.";

const lengthOf = (lens: Lens) => lens.entropy.length / (lens.layers + 1);

export function create(host: Host): Scene<LensData> {
  const frame = new Frame(host, "lens");
  const shades = [host.palette.panel, ...host.palette.sequential];
  const colour = ramp(shades);
  let data: LensData;
  let maps: Heatmap[] = [];
  let side = 0;
  const by = () => host.choice("colour", ["probability", "entropy", "rank"]);
  const colours = segmented<keyof typeof COLOURS>("Colour by", COLOURS, "probability", (value) => {
    host.go({ colour: value === "probability" ? null : value });
    paint();
  });
  frame.controls.append(colours.element);

  function strength(lens: Lens, at: number): number {
    if (by() === "probability") return Math.sqrt(lens.top_probabilities[5 * at]);
    return (
      1 - (by() === "entropy" ? lens.entropy[at] / MOST_BITS : Math.log10(lens.target_ranks[at]) / DECADES)
    );
  }

  function heatmap(lens: Lens, index: number): Heatmap {
    return new Heatmap({
      rows: lens.layers + 1,
      rowName: "layer",
      columns: tokensOf(lens)
        .slice(lens.first)
        .map((token) => [token]),
      narrowest: 68,
      cell(layer, column) {
        const at = layer * lengthOf(lens) + column;
        return { text: lens.labels[lens.top_ids[5 * at]], colour: colour(clamp(strength(lens, at), 0, 1)) };
      },
      onPick(layer, column) {
        side = index;
        host.remember({ layer, position: lens.first + column });
        tell();
      },
    });
  }

  function paint(): void {
    const { labels, target_id } = data.results[0];
    colours.set(by());
    for (const map of maps) map.paint();
    const scales = {
      probability: scale("The cell’s token’s probability", shades, ["0", "25%", "100%"]),
      entropy: scale("Entropy: how undecided", shades, [`${MOST_BITS} bits`, `${MOST_BITS / 2}`, "0"]),
      rank: scale(`The rank of “${labels[target_id]}”`, shades, ["10,000", "100", "1"]),
    };
    fill(frame.legend, scales[by()], el("span", { className: "muted" }, ROUGH));
  }

  /** The layer and the column that the address names; else the model's own answer. */
  function chosen(lens: Lens): [number, number] {
    const position = host.number("position", lens.position);
    return [
      Math.round(host.number("layer", lens.layers, 0, lens.layers)),
      Math.round(clamp(position - lens.first, 0, lengthOf(lens) - 1)),
    ];
  }

  function likeliest(lens: Lens, at: number): Child[] {
    return Array.from(lens.top_ids.subarray(5 * at, 5 * at + 5), (id, rank) => {
      const p = lens.top_probabilities[5 * at + rank];
      const line = entry(lens.labels[id], percent(p), p, id === lens.target_id ? undefined : "var(--muted)");
      if (still || !host.live || lens.model !== data.results[0].model) return line;
      const options = { className: line.className, style: line.style.cssText, title: "Follow this token" };
      return el("button", { ...options, onclick: () => host.go({ target: `#${id}` }) }, ...line.children);
    });
  }

  function tell(): void {
    for (const [index, map] of maps.entries()) map.choose(...chosen(data.results[index]));
    const lens = data.results[side];
    const [layer, column] = chosen(lens);
    const [at, target] = [layer * lengthOf(lens) + column, lens.labels[lens.target_id]];
    const whose = maps.length > 1 ? `${"AB"[side]}: after` : "After";
    const measured = lens.position === lens.first + column;
    const standing = `“${target}” has rank ${count(lens.target_ranks[at])}. Entropy ${fixed(lens.entropy[at], 1)} bits.`;
    fill(
      frame.readout,
      title(`${whose} “${tokensOf(lens)[lens.first + column]}”, up the layers`),
      curves(host, lens, column, layer),
      title(`Bits that each block gives “${target}”`),
      measured ? shares(host, lens) : remark(`These were measured after “${tokensOf(lens)[lens.position]}”.`),
      title(`Layer ${layer} would say`),
      ...likeliest(lens, at),
      remark(standing),
    );
  }

  return {
    update(latest) {
      if (latest !== data) {
        const focused = maps.findIndex(({ element }) => element.matches(":focus"));
        const scrolled = maps.map(({ element }) => element.scrollLeft);
        [data, maps] = [latest, latest.results.map(heatmap)];
        side = Math.min(side, maps.length - 1);
        frame.show(
          data,
          maps.map(({ element }) => element),
        );
        for (const [index, { element }] of maps.entries()) element.scrollLeft = scrolled[index] ?? 0;
        maps[focused]?.element.focus({ preventScroll: true });
      }
      frame.follow(data);
      paint();
      tell();
    },
  };
}
