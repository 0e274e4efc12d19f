// The answer's probability with each token of the prompt left out.
import { key, stroke } from "../../controls/legend";
import { el, fill } from "../../host/dom";
import type { Host, Scene } from "../../host/host";
import type { OmissionsData } from "../../python";
import { percent } from "../generation/data";
import { entry, remark, title } from "../generation/parts";
import { Frame, frameCss, tokensOf } from "../layers/frame";
import own from "./omissions.css";

export const hasTokens = true;
export const css = frameCss + own;
const LISTED = 8;

export function create(host: Host): Scene<OmissionsData> {
  const frame = new Frame(host, "omissions");
  const { diverging, ink } = host.palette;
  frame.legend.append(
    key(stroke(ink, [4, 3]), "With every token"),
    key(stroke(diverging[7]), "Less likely without this token"),
    key(stroke(diverging[1]), "As likely, or more"),
    el("span", { className: "muted" }, "After → stands the answer that takes its place."),
  );
  return {
    update(data) {
      const [found] = data.results;
      const { labels, probability, target_id } = found;
      const [tokens, top] = [tokensOf(found), Math.max(probability, ...found.probabilities)];
      const gone = Array.from(found.positions, (at, row) => ({
        token: tokens[at],
        p: found.probabilities[row],
        tint: diverging[found.probabilities[row] < probability ? 7 : 1],
        instead: found.likeliest_ids[row] === target_id ? "" : `→ ${labels[found.likeliest_ids[row]]}`,
      }));
      const columns = gone.map(({ token, p, tint, instead }) =>
        el(
          "div",
          {},
          el(
            "div",
            { className: "well" },
            el("i", { style: `height: ${(100 * p) / top}%; background: ${tint}` }),
            el("hr", { style: `bottom: ${(100 * probability) / top}%` }),
          ),
          el("b", {}, token),
          el("span", {}, percent(p)),
          el("span", { className: "muted" }, instead),
        ),
      );
      frame.show(data, [el("div", { className: "gone mono", tabIndex: 0 }, ...columns)]);
      frame.follow(data);
      const missed = gone.filter(({ p }) => p < probability).sort((a, b) => a.p - b.p);
      fill(
        frame.readout,
        title(`“${labels[target_id]}” has ${percent(probability)}`),
        remark(missed.length ? "It falls furthest without:" : "It falls without none of the tokens."),
        ...missed
          .slice(0, LISTED)
          .map(({ token, p, tint }) => entry(token, percent(p), 1 - p / probability, tint)),
        host.live && remark("To see which layers carry it, write a Prompt B that leads to another answer."),
      );
    },
  };
}
