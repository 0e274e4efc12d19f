import { clamp, el, fill } from "../host/dom";

const MOST = 8;
const fold = (text: string) => text.replace(/[␣≈]/g, " ").trim().toLowerCase();

export interface Offer {
  title: string;
  run(): void;
}

/** A box that finds a label among many: whole matches first, then beginnings, then the rest. */
export class Search {
  readonly element: HTMLElement;
  private readonly input: HTMLInputElement;
  private readonly list = el("ul", { className: "card", role: "listbox", id: "matches", hidden: true });
  /** What else can be done with the typed text, to be listed above and below the matches. */
  offers: (typed: string, isLabel: boolean) => [Offer[], Offer[]] = () => [[], []];
  private labels: string[] = [];
  private folded?: string[];
  private matches: Offer[] = [];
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

  setLabels(labels: string[], placeholder = this.input.placeholder): void {
    Object.assign(this.input, { placeholder, ariaLabel: placeholder });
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
    const [above, below] = query
      ? this.offers(typed.trim(), tiers[0].length + tiers[1].length > 0)
      : [[], []];
    const found = tiers.flat().map((index) => ({ title: this.labels[index], run: () => this.onPick(index) }));
    this.matches = [...[...above, ...found].slice(0, MOST), ...(found.length ? below : [])];
    this.active = 0;
    this.show(typed !== "");
  }

  private show(open: boolean): void {
    this.list.hidden = !open;
    this.input.ariaExpanded = String(open);
    const options = this.matches.map((offer, place) => {
      const option = el("li", { role: "option", ariaSelected: `${place === this.active}` }, offer.title);
      option.onpointerdown = (event) => {
        event.preventDefault();
        this.pick(offer);
      };
      return option;
    });
    const none = `Not among these ${this.labels.length.toLocaleString("en")}`;
    fill(this.list, ...options, !options.length && el("li", { className: "muted", role: "option" }, none));
  }

  private pick(offer?: Offer): void {
    if (!offer) return;
    this.input.value = "";
    this.matches = [];
    this.show(false);
    offer.run();
  }
}
