// A text as a model reads it: each token coloured by the bits that it cost.
import { button } from "../../controls/inputs";
import { type Child, count, el, fill, fixed, still } from "../../host/dom";
import type { Host, Scene } from "../../host/host";
import type { ReadingData, Surprisal } from "../../python";
import { percent } from "../generation/data";
import { deskCss } from "../generation/desk";
import { bitsColour, bitsScale, entry, remark, title } from "../generation/parts";
import own from "./reading.css";

export const hasTokens = true;
export const css = deskCss + own;
const LISTED = 6;

export function create(host: Host): Scene<ReadingData> {
  const [pages, readout] = [el("div", { className: "pictures" }), el("div", { className: "readout" })];
  const back =
    host.live &&
    !!host.text("reading") &&
    button("‹ Back to the picture", () => host.go({ reading: null, token: null }));
  const keys = el("div", { className: "keys" }, bitsScale("A token’s surprisal", host.palette.sequential));
  host.root.append(
    el("div", { className: "desk" }, pages, el("div", { className: "side" }, back, readout, keys)),
  );
  let data: ReadingData;
  let tokens: HTMLElement[][] = [];

  /** The token that the address names, else a blank or the most surprising one. */
  function chosen(): [number, number] {
    const [side, place] = (host.view.token ?? "").split("_").map(Number);
    if (data.results[side]?.bits[place] !== undefined) return [side, place];
    const { ranks, bits } = data.results[0];
    return [0, ranks.includes(0) ? ranks.indexOf(0) : bits.indexOf(Math.max(...bits))];
  }

  function tell(side: number, place: number): void {
    for (const [at, row] of tokens.entries())
      for (const [other, token] of row.entries()) {
        const isChosen = at === side && other === place;
        token.classList.toggle("chosen", isChosen);
        token.tabIndex = isChosen || (at !== side && !other) ? 0 : -1;
      }
    fill(readout, ...about(data.results[side], place), ...standouts(data.results));
  }

  function pick(side: number, place: number): void {
    if (!tokens[side][place]) return;
    host.remember({ token: `${side}_${place}` });
    tell(side, place);
    tokens[side][place].focus();
  }

  function page(read: Surprisal, side: number): HTMLElement {
    const colour = bitsColour(host.palette.sequential);
    tokens[side] = Array.from(read.token_ids, (id, place) =>
      el(
        still ? "span" : "button",
        {
          className: "token said",
          style: `--tint: ${read.ranks[place] ? colour(read.bits[place]) : "var(--accent)"}`,
          onclick: () => pick(side, place),
          onkeydown: ({ key }) =>
            /^Arrow(Left|Right)$/.test(key) && pick(side, place + (key === "ArrowLeft" ? -1 : 1)),
        },
        read.labels[read.ranks[place] ? id : read.alternative_ids[5 * place]] +
          (read.ranks[place] ? "" : "?"),
        el("small", {}, read.ranks[place] ? fixed(read.bits[place], 1) : "blank"),
      ),
    );
    const sums = `${count(read.bits.length)} tokens, ${fixed(read.total_bits, 1)} bits, perplexity ${fixed(read.perplexity, 1)}`;
    const shown = read.bits.length * data.results.length;
    const size = shown > 120 ? "long" : shown > 24 ? "" : "short";
    return el(
      "div",
      { className: `page ${size}` },
      title(`${data.results.length > 1 ? `${"AB"[side]}, ` : ""}${data.titles[side]}: ${sums}`),
      el("div", { className: "text mono", dir: "auto" }, ...tokens[side]),
      remark(read.notes.join(" ")),
    );
  }

  return {
    update(latest) {
      host.text("token");
      if (latest !== data) {
        [data, tokens] = [latest, []];
        fill(pages, ...data.results.map(page));
      }
      tell(...chosen());
    },
  };
}

function about(read: Surprisal, place: number): Child[] {
  const [id, rank, bits] = [read.token_ids[place], read.ranks[place], read.bits[place]];
  const word = read.words.find(({ places }) => places.includes(place) && places.length > 1);
  const others = Array.from(read.alternative_ids.subarray(5 * place, 5 * place + 5), (other, at) => {
    const p = read.alternatives[5 * place + at];
    return entry(read.labels[other], percent(p), p, other === id ? "var(--accent)" : "var(--muted)");
  });
  const cost = rank ? `${fixed(bits, 2)} bits: ${percent(2 ** -bits)}, rank ${count(rank)}. ` : "";
  return [
    el("h2", { className: "mono" }, rank ? read.labels[id] : "The blank"),
    remark(`${cost}Entropy here: ${fixed(read.entropy[place], 2)} bits.`),
    word && remark(`All of “${word.word}”: ${fixed(word.bits, 2)} bits.`),
    ...others,
  ];
}

/** The costliest words; or of two readings of the same words, those that differ most. */
function standouts([first, second]: Surprisal[]): Child[] {
  const spelt = ({ words }: Surprisal) => words.map(({ word }) => word).join(" ");
  const paired = second && spelt(first) === spelt(second);
  const lines = first.words
    .map(({ word, bits }, at) => {
      const other = paired ? second.words[at].bits : 0;
      const value = fixed(bits, 1) + (paired ? ` → ${fixed(other, 1)}` : "");
      return { word, value, size: Math.abs(bits - other) };
    })
    .filter(({ size }) => size > 0.005)
    .sort((a, b) => b.size - a.size)
    .slice(0, LISTED);
  const heading = paired
    ? "Words that differ most, A → B"
    : `${second ? "A’s costliest" : "Costliest"} words, in bits`;
  return [
    lines.length > 0 && title(heading),
    ...lines.map(({ word, value, size }) => entry(word, value, size / lines[0].size)),
  ];
}
