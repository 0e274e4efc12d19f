// Sankey's tree: the likeliest continuations with their exact probabilities, and three ways to decode.
import { key, stroke } from "../../controls/legend";
import { type Child, el, still } from "../../host/dom";
import type { Host, Scene } from "../../host/host";
import { asText } from "../../host/tokens";
import { DEEPEST, MOST_GROWN, type TextTree, type TreeData } from "../../python";
import { percent, sameRules } from "../generation/data";
import { Desk, deskCss, type Pane, sided } from "../generation/desk";
import { entry, oneLine, remark, title } from "../generation/parts";
import { TreePicture, wayColour } from "./picture";

export const hasTokens = true;
export const css = `${deskCss}
.way { padding-left: 6px; border-left: 3px solid var(--tint); overflow-wrap: anywhere }
button.entry { width: 100%; min-height: 0; border: 0; border-radius: 0; text-align: left }`;
export const create = (host: Host): Scene<TreeData> => new TreeDesk(host);

const WAYS: Record<string, string> = { greedy: "Greedy", beam: "Beam of 4", sample: "One sample" };

class TreeDesk extends Desk<TreeData, TreePicture> {
  constructor(host: Host) {
    super(host);
    this.legend.append(key(stroke(host.palette.muted), "Width: the whole path’s probability"));
  }

  protected get plays(): boolean {
    return false;
  }

  protected picture(): TreePicture {
    const index = this.panes.length;
    return new TreePicture(this.host, (path) => this.grow(index, path));
  }

  protected draw(pane: Pane<TreePicture>, index: number) {
    const tree = this.data.results[index];
    pane.lock(!this.host.live);
    pane.picture.show(tree);
    return { chances: [], current: sameRules(tree.sampler, pane.rules()) };
  }

  protected comparing(): boolean {
    return false;
  }

  protected describe(): Child[] {
    const { results } = this.data;
    return results.flatMap((tree, index) => {
      const side = results.length > 1 ? `${"AB"[index]}: ` : "";
      const ways = tree.ways.map(({ method, text, bits }, at) =>
        el(
          "p",
          { className: "way", style: `--tint: ${wayColour(this.host, at)}` },
          el("b", {}, `${WAYS[method]}, ${bits.toFixed(0)} bits `),
          el("span", { dir: "auto" }, oneLine(text)),
        ),
      );
      const best = [title(`${side}The likeliest`), remark(tree.verdict), ...this.best(tree, index)];
      return [title(`${side}Three ways to go on`), ...ways, ...best];
    });
  }

  private best({ best, branches, labels }: TextTree, index: number): Child[] {
    const chances = best.map(
      (path) => branches.find((each) => `${each.path}` === `${path}`)?.probability ?? 0,
    );
    return best.map((path, rank) => {
      const text = asText(path.map((id) => labels[id]));
      const line = entry(text, percent(chances[rank]), chances[rank] / chances[0]);
      if (still || !this.host.live) return line;
      const options = { className: line.className, style: line.style.cssText, title: "Grow this branch" };
      return el("button", { ...options, onclick: () => this.grow(index, path) }, ...line.children);
    });
  }

  private grow(index: number, path: number[]): void {
    const name = sided("grown", index);
    const grown = this.host.view[name]?.split("_") ?? [];
    if (this.host.live && path.length <= DEEPEST && grown.length < MOST_GROWN)
      this.host.go({ [name]: [...grown, ["t", ...path].join(".")].join("_") });
  }
}
