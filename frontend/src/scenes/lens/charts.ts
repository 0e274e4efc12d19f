// One position of the lens, up the layers: some tokens' probabilities, and what each block adds to one.
import { fixed, svg } from "../../host/dom";
import type { Host } from "../../host/host";
import type { Lens } from "../../python";

const [WIDTH, LEFT, RIGHT, LINE] = [290, 34, 76, 12];

const text = (words: string, x: number, y: number, fill: string, anchor = "start") =>
  svg("text", { x, y, fill, "text-anchor": anchor }, words);
const line = (d: string, stroke: string, width = 1) =>
  svg("path", { d, stroke, "stroke-width": width, fill: "none", "stroke-linejoin": "round" });
const across = ({ layers }: Lens, layer: number) => LEFT + ((WIDTH - LEFT - RIGHT) * layer) / layers;
const chart = (height: number, label: string, ...parts: SVGElement[]) =>
  svg(
    "svg",
    { class: "chart", viewBox: `0 0 ${WIDTH} ${height}`, role: "img", "aria-label": label },
    ...parts,
  );

export function curves({ palette }: Host, lens: Lens, column: number, marked: number): SVGElement {
  const [length, bottom] = [lens.entropy.length / (lens.layers + 1), 128];
  const count = lens.curve_ids.length / length;
  const ids = [...lens.curve_ids.subarray(column * count, (column + 1) * count)];
  const series = [...new Set(ids)].map((id, order) => ({
    name: lens.labels[id],
    colour: order ? palette.categories[[0, 2, 3, 4, 5, 7, 8, 9][(order - 1) % 8]] : palette.accent,
    values: Array.from(
      { length: lens.layers + 1 },
      (_, layer) => lens.curves[(layer * length + column) * count + ids.indexOf(id)],
    ),
  }));
  const top = Math.ceil(Math.max(...series.flatMap(({ values }) => values)) * 20) / 20;
  const y = (p: number) => bottom - ((bottom - 8) * p) / top;
  let floor = bottom + LINE; // names stack upward from the lowest curve's end
  const names = series
    .toSorted((a, b) => a.values[lens.layers] - b.values[lens.layers])
    .map(({ name, colour, values }, rank) => {
      const highest = LINE * (series.length - rank);
      floor = Math.max(highest, Math.min(floor - LINE, y(values[lens.layers]) + 4));
      return text(name.length > 10 ? `${name.slice(0, 9)}…` : name, WIDTH - RIGHT + 5, floor, colour);
    });
  const ticks = [0, Math.round(lens.layers / 2), lens.layers];
  return chart(
    bottom + 16,
    "Some tokens’ probabilities at each layer",
    ...[0, top / 2, top].flatMap((p) => [
      line(`M${LEFT} ${y(p)}H${WIDTH - RIGHT}`, palette.line),
      text(`${+(100 * p).toFixed(1)}%`, LEFT - 3, y(p) + 4, palette.muted, "end"),
    ]),
    ...ticks.map((layer) => text(`${layer}`, across(lens, layer), bottom + 14, palette.muted, "middle")),
    text("layer", WIDTH - RIGHT + 14, bottom + 14, palette.muted),
    line(`M${across(lens, marked)} 4V${bottom}`, palette.faint),
    ...series
      .map(({ colour, values }, order) =>
        line(
          `M${values.map((p, layer) => `${across(lens, layer)} ${y(p)}`).join("L")}`,
          colour,
          order ? 1.6 : 2.6,
        ),
      )
      .toReversed(),
    ...names,
  );
}

/** The first blocks undo the embedding by tens of bits, so bars are cut at the size of the later ones. */
export function shares({ palette }: Host, lens: Lens): SVGElement {
  const [middle, reach] = [42, 34];
  const parts = [
    {
      name: lens.attends ? "attention" : "block",
      values: lens.attention_bits,
      colour: palette.categories[0],
    },
    { name: "MLP", values: lens.mlp_bits, colour: palette.categories[1] },
  ].filter(({ values }) => values.some((bits) => Math.abs(bits) > 1e-4));
  const later = parts.flatMap(({ values }) => [...values.subarray(Math.floor(lens.layers / 4))]);
  const top = Math.ceil(Math.max(0.5, ...later.map(Math.abs)));
  const width = (across(lens, 1) - LEFT) * 0.42;
  const bars = parts.flatMap(({ values, colour }, order) =>
    Array.from(values, (bits, block) => {
      const [x, height] = [across(lens, block) + width * (order + 0.2), (reach * bits) / top];
      const cut = Math.abs(bits) > top;
      const end = middle - (cut ? Math.sign(bits) * reach : height);
      const tip = cut ? `l${width / 2} ${-6 * Math.sign(bits)}L${x + width} ${end}` : `h${width}`;
      return svg("path", { d: `M${x} ${middle}V${end}${tip}V${middle}z`, fill: colour });
    }),
  );
  return chart(
    2 * middle,
    "What each block adds",
    ...[-top, 0, top].map((bits) =>
      text(fixed(bits, 0, true), LEFT - 3, middle + 4 - (reach * bits) / top, palette.muted, "end"),
    ),
    line(`M${LEFT} ${middle}H${WIDTH - RIGHT}`, palette.faint),
    ...bars,
    ...parts.map(({ name, colour }, order) =>
      text(name, WIDTH - RIGHT + 5, middle - 2 + LINE * order, colour),
    ),
  );
}
