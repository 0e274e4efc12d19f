// The topics of one level, each with how well it holds together in the original space.
import { segmented } from "../../controls/inputs";
import { marker } from "../../controls/legend";
import { type Child, count, el, percent } from "../../host/dom";
import type { Host } from "../../host/host";
import type { Region, Scored } from "../../python";

const DEPTHS = ["Broad", "Finer", "Finest"];

/** A topic that the picture invented or tore says so wherever it is named. */
export const doubted = ({ verdict }: Region) => verdict === "torn" || verdict === "mixed";

export class TopicList {
  private depth = 0;

  constructor(
    private readonly host: Host,
    private readonly listeners: { changed(): void; picked(topic: string): void; pointed(row: number): void },
  ) {}

  /** `coloured` says that the points have the colours of the broad topics. */
  panel({ regions }: Scored, coloured: boolean): Child[] {
    const depth = Math.min(this.depth, regions.length - 1);
    const titles = Object.fromEntries(regions.map((_, i) => [`${i}`, DEPTHS[i]]));
    const levels = segmented("Level of topics", titles, `${depth}`, (chosen) => {
      this.depth = Number(chosen);
      this.listeners.changed();
    });
    const { categories } = this.host.palette;
    const lines = regions[depth].map((topic, number) => {
      const { name, size, held, verdict, sentence, point } = topic;
      const link = el(
        "button",
        {
          className: `link ${verdict}`,
          title: sentence,
          onclick: () => this.listeners.picked(`${depth}.${number}`),
        },
        el(
          "span",
          { dir: "auto" },
          coloured && !depth && marker(categories[number % categories.length]),
          name,
        ),
        el(
          "small",
          { className: "muted" },
          `${count(size)} rows${verdict === "holds" ? "" : `, ${verdict}`}`,
        ),
        el("output", { style: `--held: ${percent(held ?? 0)}` }, held === null ? "–" : percent(held)),
      );
      link.onpointerenter = link.onfocus = () => this.listeners.pointed(point);
      link.onpointerleave = link.onblur = () => this.listeners.pointed(-1);
      return el("li", {}, link);
    });
    return [
      el("header", { className: "topics" }, el("h3", {}, "Topics"), levels.element),
      el("p", { className: "muted hint" }, "Bars: share of true neighbours inside the topic."),
      el("ol", { className: "rows topics" }, ...lines),
    ];
  }
}
