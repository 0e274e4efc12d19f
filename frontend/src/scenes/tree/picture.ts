// One tree of continuations. Each band is as wide as the probability of the text that leads along it.
import { Tooltip } from "../../controls/tooltip";
import { clamp, el } from "../../host/dom";
import { MONO, SERIF } from "../../host/fonts";
import type { Host } from "../../host/host";
import { asText } from "../../host/tokens";
import type { TextTree } from "../../python";
import type { Stage } from "../../stage/stage";
import { percent } from "../generation/data";
import { dot, entry, flatStage, flatView, type Point, remark, ribbon } from "../generation/parts";
import { LINE, type Limb, limbsOf } from "./layout";

const [LEFT, TOP, TAGS] = [16, 14, 190]; // pixels; the last are kept for what ends a line
const THINNEST = 0.7;

export const wayColour = ({ palette }: Host, way: number) => palette.categories[way + 1];
const leadsTo = (path: number[], end: number[]) => path.every((id, at) => id === end[at]);

export class TreePicture {
  readonly stage: Stage;
  limbs: Limb[] = [];
  private tree?: TextTree;
  private hit?: Limb;
  private readonly tooltip: Tooltip;
  private scale = 1;
  private at: (x: number, y: number) => Point = () => [0, 0];

  constructor(
    private readonly host: Host,
    onGrow: (path: number[]) => void,
  ) {
    const stage = flatStage(host, "A tree of continuations, each as wide as its probability.");
    this.stage = stage;
    this.tooltip = new Tooltip(stage.element);
    stage.onOverlay = () => this.draw();
    stage.gestures.onHover = (x, y) => this.hover(x, y);
    stage.gestures.onClick = (x, y) => {
      this.hover(x, y);
      if (this.hit) onGrow(this.hit.path);
    };
  }

  show(tree: TextTree): void {
    if (tree === this.tree) return;
    Object.assign(this, { tree, limbs: limbsOf(tree) });
    this.hover(Number.NaN, Number.NaN);
    this.stage.invalidate();
  }

  /** The middle of its text, in pixels. */
  centre({ x, y, width }: Limb): Point {
    return this.at(x + width / 2, y - LINE / 2);
  }

  private draw(): boolean {
    const { tree, stage, limbs } = this;
    if (!tree) return false;
    const wide = Math.max(...limbs.map(({ x, width }) => x + width)) + TAGS;
    const tall = Math.max(...limbs.map(({ y, thickness }) => y + thickness));
    const fit = clamp(Math.min((stage.width - LEFT) / wide, (stage.height - 2 * TOP) / tall), 0.7, 1.35);
    const view = flatView(stage);
    this.scale = fit * view.zoom;
    this.at = (x, y) => [view.x(LEFT + x * fit), view.y(TOP + y * fit)];
    for (const limb of limbs) this.drawBand(limb);
    for (const limb of limbs) this.drawText(tree, limb);
    return false;
  }

  private drawBand(limb: Limb): void {
    const [{ pen }, { accent, faint, categories }] = [this.stage, this.host.palette];
    const lit = limb === this.hit || (!limb.isRest && this.hit && leadsTo(limb.path, this.hit.path));
    const [[left, from], [right, to]] = [this.at(...limb.from), this.at(limb.x, limb.y)];
    const thickness = Math.max(THINNEST, limb.thickness * this.scale);
    pen.fillStyle = lit ? accent : limb.isRest ? faint : categories[0];
    pen.globalAlpha = limb.isRest && !lit ? 0.4 : 0.75;
    if (limb.path.length || limb.isRest) ribbon(pen, left, right, [from, to], thickness);
    pen.fillRect(right, to, limb.width * this.scale, thickness);
    pen.globalAlpha = 1;
  }

  private drawText({ best, ways, steps }: TextTree, limb: Limb): void {
    const [{ pen }, { ink, muted }, { scale }] = [this.stage, this.host.palette, this];
    const [left, y] = this.at(limb.x, limb.y - LINE / 2);
    let x = left;
    const write = (text: string, colour: string, font: string, size: number) => {
      Object.assign(pen, { fillStyle: colour, textAlign: "left", textBaseline: "middle" });
      pen.font = font.replace("#", `${(size * scale).toFixed(1)}px`);
      pen.fillText(text, x, y);
      x += pen.measureText(text).width + 7 * scale;
    };
    if (limb.isRest) {
      write(`the rest, ${percent(limb.probability)}`, muted, `italic # ${SERIF}`, 15);
      return;
    }
    const rank = best.findIndex((path) => `${path}` === `${limb.path}`);
    const taken = [...ways.keys()].filter((way) => limb.path.length && leadsTo(limb.path, ways[way].tokens));
    for (const [place, way] of taken.entries())
      dot(pen, [left - (5 + 6 * place) * scale, y], 2.6 * scale, wayColour(this.host, way));
    write(limb.text, ink, `${best[0] && leadsTo(limb.path, best[0]) ? 700 : 400} # ${MONO}`, 13);
    if (!limb.isLeaf) return;
    write(percent(limb.probability), muted, `# ${MONO}`, 11);
    if (rank >= 0) write(`no. ${rank + 1}`, rank ? muted : ink, `italic # ${SERIF}`, 15);
    for (const way of limb.path.length >= steps ? taken : [])
      write(ways[way].method, wayColour(this.host, way), `italic 600 # ${SERIF}`, 15);
  }

  private hover(x: number, y: number): void {
    const before = this.hit;
    this.hit = this.limbs.findLast((limb) => {
      const [left, top] = this.at(limb.x - 4, limb.y - LINE);
      const [right, bottom] = this.at(
        limb.x + limb.width + (limb.isLeaf ? 50 : 4),
        limb.y + limb.thickness + 3,
      );
      return x >= left && x <= right && y >= top && y <= bottom;
    });
    this.stage.canvas.style.cursor = this.hit && this.host.live ? "pointer" : "";
    if (this.hit !== before) this.stage.invalidate();
    if (!this.hit || !this.tree) {
      this.tooltip.hide();
      return;
    }
    const [{ path, chance, probability, isRest }, { labels }] = [this.hit, this.tree];
    this.tooltip.show(
      x,
      y,
      el(
        "p",
        { className: "mono" },
        `…${asText(path.map((id) => labels[id]))}${isRest ? " and any other" : ""}`,
      ),
      entry("all of it", percent(probability), probability),
      entry("its last step", percent(chance), chance, "var(--muted)"),
      this.host.live && remark("Click for more branches."),
    );
  }
}
