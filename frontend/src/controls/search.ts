import { clamp, el, fill } from "../host/dom";

const MOST = 8;
const ADD = -1; // among the matches
const fold = (text: string) => text.replace(/[␣≈]/g, " ").trim().toLowerCase();

/** A box that finds a label among many: whole matches first, then beginnings, then the rest. */
export class Search {
  readonly element: HTMLElement;
  private readonly input: HTMLInputElement;
  private readonly list = el("ul", { className: "card", role: "listbox", id: "matches", hidden: true });
  /** If set, a word that is not among the labels is offered for adding. */
  onAdd?: (word: string) => void;
  private labels: string[] = [];
  private folded?: string[];
  private matches: number[] = [];
  private active = 0;

  constructor(
    placeholder: string,
    private readonly onPick: (index: number) => void,
  ) {
    this.input = el("input", { type: "search", placeholder, ariaLabel: placeholder, role: "combobox" });
    Object.assign(this.input, { spellcheck: false, autocomplete: "off", ariaExpanded: "false" });
    this.input.setAttribute("aria-controls", "matches");
    this.list.ariaLabel = "Matches";
    this.input.oninput = this.input.onfocus = () => this.find();
    this.input.onblur = () => this.show(false);
    this.input.onkeydown = (event) => {
      if (event.key === "Enter") this.pick(this.matches[this.active]);
      if (event.key !== "ArrowDown" && event.key !== "ArrowUp") return;
      event.preventDefault();
      this.active = clamp(this.active + (event.key === "ArrowDown" ? 1 : -1), 0, this.matches.length - 1);
      this.show(true);
    };
    this.element = el("div", { className: "search" }, this.input, this.list);
  }

  setLabels(labels: string[]): void {
    this.labels = labels;
    this.folded = undefined;
  }

  private find(): void {
    const typed = this.input.value;
    const query = fold(typed);
    this.folded ??= this.labels.map(fold);
    const tiers: number[][] = [[], [], [], []];
    for (const [i, text] of this.folded.entries()) {
      const at = this.labels[i] === typed ? 0 : query ? text.indexOf(query) : -1;
      if (at < 0) continue;
      const asTyped = this.labels[i] === typed || this.labels[i] === `␣${typed}`;
      const tier = tiers[asTyped ? 0 : text === query ? 1 : at === 0 ? 2 : 3];
      if (tier.length < MOST) tier.push(i);
    }
    const offered = this.onAdd && query && !tiers[0].length && !tiers[1].length ? [ADD] : [];
    this.matches = [...offered, ...tiers.flat()].slice(0, MOST);
    this.active = 0;
    this.show(typed !== "");
  }

  private show(open: boolean): void {
    this.list.hidden = !open;
    this.input.ariaExpanded = String(open);
    const options = this.matches.map((index, place) => {
      const option = el(
        "li",
        { role: "option", ariaSelected: `${place === this.active}` },
        index === ADD ? `+ Add “${this.input.value.trim()}”` : this.labels[index],
      );
      option.onpointerdown = (event) => {
        event.preventDefault();
        this.pick(index);
      };
      return option;
    });
    const none = `Not among these ${this.labels.length.toLocaleString("en")}`;
    fill(this.list, ...options, !options.length && el("li", { className: "muted", role: "option" }, none));
  }

  private pick(index: number | undefined): void {
    if (index === undefined) return;
    const typed = this.input.value.trim();
    this.input.value = "";
    this.matches = [];
    this.show(false);
    if (index === ADD) this.onAdd?.(typed);
    else this.onPick(index);
  }
}
