// Attention: where each token looks in one head, all the heads in small, and the effect of switching some off.
import { button, segmented, toggle } from "../../controls/inputs";
import { scale } from "../../controls/legend";
import { type Child, clamp, el, fill, fixed } from "../../host/dom";
import type { Host, Scene } from "../../host/host";
import type { AttentionData, Heads } from "../../python";
import { percent } from "../generation/data";
import { entry, remark, title } from "../generation/parts";
import { Frame, frameCss } from "../layers/frame";
import own from "./attention.css";
import { type Look, Panel, SORTS, type Sort, shadesOf } from "./panel";

export const hasTokens = true;
export const css = frameCss + own;
const [LOOKED_AT, ANSWERS] = [3, 6];

export function create(host: Host): Scene<AttentionData> {
  const frame = new Frame(host, "attention");
  let data: AttentionData;
  let panels: Panel[] = [];
  let side = 0;
  const act = (changes: Parameters<Host["go"]>[0]) => {
    host.go(changes);
    draw();
  };
  const sorts = segmented<Sort>("Sort the heads", SORTS, "layer", (sort) =>
    act({ sort: sort === "layer" ? null : sort }),
  );
  const sink = toggle("Leave out the first token", false, (on) => act({ sink: on ? "off" : null }));
  frame.controls.append(sink.element);
  frame.readout.before(sorts.element);

  function lookAt(index: number): Look {
    const [{ names, tokens }, head] = [panels[index], host.text("head") ?? ""];
    const sameModel = data.results[index].model === data.results[0].model;
    return {
      head: names.includes(head) ? head : data.chosen[index].join("."),
      query: Math.round(host.number("position", tokens.length - 1, 0, tokens.length - 1)),
      sort: host.choice<Sort>("sort", ["layer", "previous", "first", "induction"]),
      sinkless: host.text("sink") === "off",
      off: sameModel ? (host.text("off")?.split("_") ?? []) : [],
    };
  }

  function aboutHead(panel: Panel, look: Look): Child[] {
    const [{ heads, tokens }, at, weights] = [panel, panel.names.indexOf(look.head), panel.weights(look)];
    const isOff = look.off.includes(look.head);
    const others = isOff ? look.off.filter((name) => name !== look.head) : [...look.off, look.head];
    const flip = button(isOff ? "Switch on" : "Switch off", () =>
      act({ head: look.head, off: others.join("_") || null }),
    );
    const induction = heads.induction ? `induction ${fixed(heads.induction[at], 2)}` : "no token repeats";
    const keys = weights
      ? [...tokens.keys()].sort((a, b) => weights.at(look.query, b) - weights.at(look.query, a))
      : [];
    const switchable = host.live && heads.next_ids.length > 0 && heads.model === data.results[0].model;
    return [
      el(
        "div",
        { className: "named" },
        title(`${panels.length > 1 ? `${"AB"[side]}: head` : "Head"} ${look.head}`),
        switchable && flip,
      ),
      remark(`Previous ${fixed(heads.previous[at], 2)}, first ${fixed(heads.first[at], 2)}, ${induction}.`),
      weights
        ? title(`“${tokens[look.query]}” looks at`)
        : remark(host.live ? "Fetching…" : "This file holds one head."),
      ...keys.slice(0, LOOKED_AT).map((key) => {
        const weight = weights?.at(look.query, key) ?? 0;
        return weight > 0 && entry(`${tokens[key]} (${key})`, percent(weight), weight);
      }),
    ];
  }

  function answers({ next_ids, next_plain, next_off, off, labels }: Heads): Child[] {
    const rows = [...next_ids.keys()]
      .sort((a, b) => Math.max(next_plain[b], next_off[b]) - Math.max(next_plain[a], next_off[a]))
      .slice(0, ANSWERS);
    const without = off.map((head) => head.join(".")).join(", ");
    return [
      rows.length > 0 && title(without ? `The answer → without ${without}` : "The answer"),
      ...rows.map((row) => {
        const value = percent(next_plain[row]) + (without && ` → ${percent(next_off[row])}`);
        const line = entry(labels[next_ids[row]], value, next_off[row]);
        if (without) line.style.setProperty("--own", `${100 * next_plain[row]}%`);
        return line;
      }),
    ];
  }

  function draw(): void {
    for (const [index, panel] of panels.entries()) panel.show(lookAt(index));
    const look = lookAt(side);
    sorts.set(look.sort);
    sink.set(look.sinkless);
    fill(frame.readout, ...aboutHead(panels[side], look), ...answers(data.results[side]));
    fill(
      frame.legend,
      look.sinkless
        ? scale("Weight, with the first token’s left out", shadesOf(host), ["0", "the head’s largest"])
        : scale("Weight of a row’s token on a column’s", shadesOf(host), ["0", "25%", "100%"]),
    );
  }

  function panel(heads: Heads, index: number): Panel {
    const onHead = (head: string) => {
      side = index;
      act({ head });
    };
    return new Panel(host, heads, data.whole[index], onHead, (query) => {
      side = index;
      host.remember({ position: clamp(query, 0, panels[index].tokens.length - 1) });
      draw();
    });
  }

  return {
    update(latest) {
      if (latest !== data) {
        data = latest;
        panels = data.results.map(panel);
        side = Math.min(side, panels.length - 1);
        frame.show(
          data,
          panels.map(({ element }) => element),
        );
      }
      frame.follow(data);
      draw();
    },
  };
}
