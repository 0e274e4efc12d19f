// One side of the attention view: the chosen head's arcs and matrix, and every head as a small multiple.
import { el, fill, fixed } from "../../host/dom";
import type { Host } from "../../host/host";
import { ramp } from "../../host/palette";
import { type Heads, type Ints, type OneHead, SKETCH, WEIGHT_UNIT } from "../../python";
import { tokensOf } from "../layers/frame";
import { arcs, matrix, type Weights } from "./drawings";

export const SORTS = { layer: "Layer", previous: "Previous", first: "First", induction: "Induction" };
export type Sort = keyof typeof SORTS;
const NAMED = 24; // tokens, up to which the matrix names its rows and columns

export const shadesOf = ({ palette }: Host) => [palette.panel, ...palette.sequential];

export interface Look {
  head: string;
  query: number;
  sort: Sort;
  sinkless: boolean;
  off: string[];
}

export class Panel {
  readonly tokens: string[];
  readonly names: string[];
  private readonly arcs = el("div", { className: "arcs" });
  private readonly matrix = el("div", { className: "matrix" });
  private readonly multiples = el("div", { className: "multiples", role: "group", ariaLabel: "Heads" });
  readonly element = el("div", { className: "heads" }, this.arcs, this.matrix, this.multiples);
  private readonly colours: Uint32Array;
  private buttons: HTMLButtonElement[] = [];
  private drawn = { sinkless: false, sort: "" };

  constructor(
    host: Host,
    readonly heads: Heads,
    private readonly whole: OneHead | null,
    private readonly onHead: (name: string) => void,
    private readonly onQuery: (query: number) => void,
  ) {
    const [colour, across] = [ramp(shadesOf(host)), heads.first.length / heads.blocks.length];
    const channels = Array.from({ length: 128 }, (_, at) => [...colour(at / 127), 1]).flat();
    this.colours = new Uint32Array(Uint8Array.from(channels, (value) => 255 * value).buffer);
    this.tokens = tokensOf(heads);
    this.names = heads.blocks.flatMap((block) =>
      Array.from({ length: across }, (_, head) => `${block}.${head}`),
    );
    this.multiples.style.setProperty("--across", `${across}`);
  }

  /** None until a long text's head has been fetched. */
  weights({ head, sinkless }: Look): Weights | undefined {
    const { length } = this.tokens;
    if (length <= SKETCH) return this.sketch(this.names.indexOf(head), sinkless);
    return this.whole?.head.join(".") === head ? weightsOf(this.whole.weights, length, sinkless) : undefined;
  }

  show(look: Look): void {
    this.showMultiples(look);
    const weights = this.weights(look);
    for (const part of [this.arcs, this.matrix]) part.classList.toggle("behind", !weights);
    if (!weights) return;
    const focused = this.arcs.matches(":focus-within");
    const { scrollLeft, clientWidth } = this.arcs;
    this.arcs.replaceChildren(arcs(weights, this.tokens, look.query, this.onQuery));
    const word = this.arcs.querySelector(".chosen") as HTMLElement;
    this.arcs.scrollLeft = Math.max(
      word.offsetLeft + word.offsetWidth - clientWidth,
      Math.min(scrollLeft, word.offsetLeft),
    );
    if (focused) word.focus({ preventScroll: true });
    this.showMatrix(weights, look.query);
  }

  private sketch(index: number, sinkless: boolean): Weights {
    const size = Math.min(this.tokens.length, SKETCH);
    return weightsOf(
      this.heads.sketches.subarray(index * size ** 2, (index + 1) * size ** 2),
      size,
      sinkless,
    );
  }

  private showMatrix(weights: Weights, query: number): void {
    const { size } = weights;
    const canvas = matrix(weights, this.colours, 480);
    canvas.onclick = ({ offsetY }) => this.onQuery(Math.floor((size * offsetY) / canvas.clientHeight));
    const row = el("i", { style: `top: ${(100 * query) / size}%; height: ${100 / size}%` });
    const ends = ["first", `${size} tokens`, "last"];
    const names = (className: string) =>
      el("div", { className }, ...(size <= NAMED ? this.tokens : ends).map((name) => el("span", {}, name)));
    this.matrix.classList.toggle("unnamed", size > NAMED);
    fill(
      this.matrix,
      el(
        "div",
        { className: "mono" },
        names("rows"),
        el("div", { className: "square" }, canvas, row),
        names("columns"),
      ),
    );
  }

  private showMultiples({ head, sort, sinkless, off }: Look): void {
    const scores = sort === "layer" ? null : this.heads[sort];
    if (this.drawn.sinkless !== sinkless || this.drawn.sort !== sort) {
      this.drawn = { sinkless, sort };
      this.buttons = this.names.map((name, at) =>
        el(
          "button",
          {
            className: "link mono",
            value: name,
            ariaLabel: `Head ${name}`,
            onclick: () => this.onHead(name),
          },
          matrix(this.sketch(at, sinkless), this.colours, 32),
          el("span", {}, name),
          scores && el("span", {}, fixed(scores[at], 2)),
        ),
      );
      const order = [...this.names.keys()].sort((a, b) => (scores ? scores[b] - scores[a] : 0));
      fill(this.multiples, ...order.map((at) => this.buttons[at]));
      const chosen = this.buttons[this.names.indexOf(head)];
      this.multiples.scrollTop = scores ? 0 : chosen.offsetTop - this.multiples.clientHeight / 2;
    }
    for (const button of this.buttons) {
      button.classList.toggle("chosen", button.value === head);
      button.classList.toggle("off", off.includes(button.value));
    }
  }
}

/** Without the sink, shades run up to the largest of the other weights. */
function weightsOf(values: Ints, size: number, sinkless: boolean): Weights {
  let top = sinkless ? 1 : WEIGHT_UNIT;
  if (sinkless) for (let at = 0; at < values.length; at++) if (at % size) top = Math.max(top, values[at]);
  return {
    size,
    at: (query, key) => values[query * size + key] / WEIGHT_UNIT,
    shade: (query, key) => (sinkless && !key ? 0 : Math.sqrt(values[query * size + key] / top)),
  };
}
