// Activation patching: how much of an answer returns with each piece of the first prompt's run.
import { segmented } from "../../controls/inputs";
import { scale } from "../../controls/legend";
import { type Child, clamp, el, fill, fixed } from "../../host/dom";
import type { Host, Scene } from "../../host/host";
import { ramp } from "../../host/palette";
import { asText } from "../../host/tokens";
import type { Trace, TraceData } from "../../python";
import { entry, remark, title } from "../generation/parts";
import { Frame, frameCss, tokensOf } from "../layers/frame";
import { Heatmap } from "../layers/heatmap";

export const hasTokens = true;
export const css = frameCss;

const PATCHES = { states: "States", heads: "Heads", mlps: "MLPs" };
const LISTED = 6;
const LEAST_GAP = 0.1; // of two logit differences; a share of less is mostly noise

const share = (value: number) => `${fixed(100 * value, 0)}%`;

export function create(host: Host): Scene<TraceData> {
  const frame = new Frame(host, "trace");
  const { diverging, panel } = host.palette;
  const shades = [diverging[1], diverging[2], panel, diverging[6], diverging[7]];
  const colour = ramp(shades, [-1, -0.5, 0, 0.5, 1]);
  const patches = segmented<keyof typeof PATCHES>("What is carried", PATCHES, "states", (value) =>
    host.go({ patch: value === "states" ? null : value, cell: null }),
  );
  if (host.live) frame.controls.append(patches.element);
  let data: TraceData;
  let map: Heatmap;
  let recovered: number[] = [];

  const widthOf = (trace: Trace) => trace.logit_differences.length / trace.layers;

  function name(trace: Trace, at: number): string {
    const [layer, column] = [Math.floor(at / widthOf(trace)), at % widthOf(trace)];
    if (trace.patch === "heads") return `head ${layer}.${column}`;
    return `${trace.patch === "mlps" ? "MLP" : "layer"} ${layer}, ${trace.labels[trace.other_ids[column]]}`;
  }

  /** B's token, and under it A's where that differs. */
  function columns(trace: Trace): Child[][] {
    if (trace.patch === "heads") return Array.from({ length: widthOf(trace) }, (_, head) => [`head ${head}`]);
    const donors = tokensOf(trace);
    return Array.from(trace.other_ids, (id, at) => {
      const [own, donor] = [trace.labels[id], donors[trace.sources[at]] ?? "none"];
      return [own, own !== donor && el("span", {}, donor)];
    });
  }

  function pick(at: number): void {
    host.remember({ cell: at });
    tell();
  }

  function draw(trace: Trace): void {
    const [width, gap] = [widthOf(trace), trace.prompt_difference - trace.other_difference];
    recovered = Array.from(trace.logit_differences, (value) => (value - trace.other_difference) / gap || 0);
    const top = trace.patch === "states" ? 1 : Math.ceil(Math.max(0.1, ...recovered.map(Math.abs)) * 10) / 10;
    map = new Heatmap({
      rows: trace.layers,
      rowName: trace.patch === "states" ? "layer" : "block",
      columns: columns(trace),
      narrowest: 48,
      cell(layer, column) {
        const value = recovered[layer * width + column];
        if (layer < trace.pending || (trace.patch !== "heads" && trace.sources[column] < 0))
          return { text: "" };
        return {
          text: Math.abs(value) < 0.05 * top ? "" : share(value),
          colour: colour(clamp(value / top, -1, 1)),
        };
      },
      onPick: (layer, column) => pick(layer * width + column),
    });
    frame.show(data, [map.element]);
    fill(
      frame.legend,
      scale("The share of the answer that returns", shades, [-top, 0, top].map(share)),
      trace.patch !== "heads" &&
        el("span", { className: "muted" }, "Under B’s token stands A’s, where it differs."),
    );
  }

  function tell(): void {
    const [trace] = data.results;
    const strongest = [...recovered.keys()].sort((a, b) => Math.abs(recovered[b]) - Math.abs(recovered[a]));
    const at = Math.round(host.number("cell", strongest[0], 0, recovered.length - 1));
    map.choose(Math.floor(at / widthOf(trace)), at % widthOf(trace));
    const [target, foil] = [trace.labels[trace.target_id], trace.labels[trace.foil_id]];
    const text = (ids: Iterable<number>) => asText(Array.from(ids, (id) => trace.labels[id]));
    const lead = (side: string, ids: Iterable<number>, value: number) =>
      el(
        "p",
        { className: "lead" },
        el("b", {}, `${side} `),
        el("span", { dir: "auto" }, text(ids).replace(/^.+(.{70})$/su, "…$1")),
        el("b", { className: "mono" }, ` ${fixed(value, 2, true)}`),
      );
    const close = Math.abs(trace.prompt_difference - trace.other_difference) < LEAST_GAP;
    fill(
      frame.readout,
      title(`The logit of “${target}” less “${foil}”`),
      lead("A", [...trace.prompt_ids, ...trace.response_ids], trace.prompt_difference),
      lead("B", trace.other_ids, trace.other_difference),
      close && el("p", { className: "notes" }, "The two hardly differ, so these shares say little."),
      title(`B, with A’s ${name(trace, at)}`),
      remark(
        `${fixed(trace.logit_differences[at], 2, true)}, which is ${share(recovered[at])} of the way to A.`,
      ),
      title("The strongest"),
      ...strongest.slice(0, LISTED).map((each) => {
        const size = Math.abs(recovered[each] / recovered[strongest[0]]);
        return entry(name(trace, each), share(recovered[each]), size, shades[recovered[each] < 0 ? 0 : 4]);
      }),
    );
  }

  return {
    update(latest) {
      const isNew = latest !== data;
      data = latest;
      if (isNew) draw(data.results[0]);
      patches.set(host.choice("patch", ["states", "heads", "mlps"]));
      frame.follow(data);
      tell();
    },
  };
}
