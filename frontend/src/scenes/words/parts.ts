// What the word scenes share: a toolbar with the trail, words that can be clicked, and bars on axes.
import { button, pngButton } from "../../controls/inputs";
import { type Child, el, fill, fixed } from "../../host/dom";
import type { Host } from "../../host/host";
import { snapshot } from "../../host/snapshot";
import type { FittedAxis, Placed } from "../../python";

export const part = (className: string, ...children: Child[]) => el("div", { className }, ...children);

export const title = (text: string, hint: Child = "") => el("h2", {}, text, " ", el("small", {}, hint));

/** Without the mark of an estimate. */
export const asTyped = (label: string) => label.replace(/^≈/, "");

/** Make this the word. The bank has none of its own, so it gives way to the view of one word. */
export function goTo(host: Host, label: string): void {
  const word = asTyped(label);
  host.go(host.view.view === "bank" ? { word, view: null } : { word });
}

/** In an exported file, which has no other word to go to, it is plain text. */
export function wordButton(host: Host, word: string, ...rest: Child[]): HTMLElement {
  const element = host.live ? button("", () => goTo(host, word)) : el("span");
  fill(element, el("span", {}, word), ...rest);
  element.dataset.word = word;
  return Object.assign(element, { className: "link word mono" });
}

/** A word, with a number and a bar behind it that is `share` full. */
export function wordRow(host: Host, word: string, value: string, share: number): HTMLElement {
  const row = wordButton(host, word, el("span", { className: "muted" }, value));
  row.classList.add("gauge");
  row.style.setProperty("--share", `${100 * Math.max(0, share)}%`);
  return row;
}

/** Returns the function that draws the trail. */
export function toolbar(host: Host, sheet: HTMLElement, page: string, text: string) {
  let word = "";
  const trail = el("nav", { className: "trail", ariaLabel: "Trail" });
  const save = pngButton(() => snapshot(host, `ensy-${word}.png`));
  const tools = part(
    "tools",
    button(`${text} →`, () => host.open(page, { word: asTyped(word) })),
    save,
  );
  host.root.append(part("words", el("header", {}, trail, host.live && tools), sheet));
  return (words: string[], present: string) => {
    word = present;
    fill(
      trail,
      ...words.map((step) => Object.assign(wordButton(host, step), { ariaCurrent: `${step === word}` })),
    );
    trail.querySelector('[aria-current="true"]')?.scrollIntoView({ block: "nearest", inline: "nearest" });
  };
}

export function agreementText({ agreement, weak, pairs }: FittedAxis): string {
  if (agreement === null) return "Too few separate pairs to test this axis.";
  return `Its ${pairs.length} pairs agree ${fixed(agreement, 2)}${weak ? ", which is weak" : ""}.`;
}

/** Five rising strokes, one lit for each 0.1 of agreement. */
export function meter(axis: FittedAxis): HTMLElement {
  const lit = Math.round(10 * (axis.agreement ?? 0));
  const strokes = [1, 2, 3, 4, 5].map((n) =>
    el("i", { className: n <= lit ? "lit" : "", style: `height: ${2 * n + 1}px` }),
  );
  return el("span", { className: "meter", role: "img", ariaLabel: agreementText(axis) }, ...strokes);
}

/** One diverging bar for each of the first `words` labels, on each of these axes. */
export function bars(host: Host, placed: Placed, chosen: number[], words: number): HTMLButtonElement[] {
  const { axes, labels, positions } = placed;
  const values = (axis: number) =>
    labels.slice(0, words).map((_, word) => positions[word * axes.length + axis]);
  const longest = Math.max(0.3, ...chosen.flatMap(values).map(Math.abs));
  return chosen.map((index) => {
    const [axis, at] = [axes[index], values(index)];
    const lean = at[0] - (at[1] ?? 0);
    const strokes = at.map((value, word) => {
      const colour = host.palette.categories[words > 1 ? word : Number(value > 0)];
      const width = (50 * Math.abs(value)) / longest;
      return el("i", {
        style: `color: ${colour}; width: ${width}%; margin-left: ${value < 0 ? 50 - width : 50}%`,
      });
    });
    const anchor = labels.slice(0, words).some((label) => axis.pairs.flat().includes(label));
    return el(
      "button",
      {
        className: `link axis${axis.weak ? " weak" : ""}`,
        value: axis.name,
        title: `${axis.name}. ${agreementText(axis)}`,
      },
      el("span", { className: lean < 0 ? "leant" : "" }, axis.low),
      part("track", ...strokes),
      el("span", { className: lean > 0 ? "leant" : "" }, axis.high),
      el("span", { className: "mono" }, fixed(lean, 2, true), anchor && "*"),
      meter(axis),
    );
  });
}

export const barsLegend = () =>
  el(
    "p",
    { className: "note" },
    "Strokes show how well an axis's own pairs agree; a weak one is hatched. A star: the word is among its anchors.",
  );
