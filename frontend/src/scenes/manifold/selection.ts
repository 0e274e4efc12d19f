// Selecting rows by search, shape, column or topic, and the panel that says what they have in common.
import { button, menu, row } from "../../controls/inputs";
import type { Offer } from "../../controls/search";
import { type Child, count, el, fill, fixed, percent } from "../../host/dom";
import type { Host } from "../../host/host";
import { PAGE, type Scored, SELECTING, type Selectable, type Selected, type ShownRow } from "../../python";
import type { Stage } from "../../stage/stage";
import { Lasso, type Tool } from "./lasso";

const TESTS = { "=": "is", "!=": "is not", "~": "contains", ">=": "at least", "<=": "at most" };

export class Selection {
  readonly menu: HTMLElement;
  readonly lasso: Lasso;
  private selectable: Selectable | null = null;
  private latest: Selected | null = null;
  private readonly column = el("select", { ariaLabel: "Column", onchange: () => this.suggest() });
  private readonly values = el("datalist", { id: "values" });
  private readonly filter: HTMLElement;

  constructor(
    private readonly host: Host,
    stage: Stage,
    private readonly listeners: { changed(): void; picked(row: number): void; pointed(row: number): void },
  ) {
    this.lasso = new Lasso(stage, (lasso) => lasso && this.set({ lasso, topic: null }));
    const close = () => this.menu.removeAttribute("open");
    const take = (tool: Tool) => () => {
      close();
      this.lasso.take(tool);
      stage.canvas.focus({ preventScroll: true });
    };
    const options = Object.entries(TESTS).map(([value, title]) => el("option", { value }, title));
    const test = el("select", { ariaLabel: "Test" }, ...options);
    const value = el("input", { type: "search", ariaLabel: "Value", size: 10 });
    value.setAttribute("list", "values");
    const keep = () => {
      close();
      this.toggle(`${this.column.value} ${test.value} ${value.value}`);
    };
    value.addEventListener("keydown", ({ key }) => key === "Enter" && keep());
    this.filter = row("Filter", this.column, test, value, this.values, button("Keep", keep));
    const shapes = row("Draw", button("Lasso", take("lasso")), button("Box", take("box")));
    this.menu = menu(host, "Select", shapes, this.filter);
  }

  /** Whether the address selects anything. */
  get asked(): boolean {
    return SELECTING.filter((name) => this.host.text(name)?.trim()).length > 0;
  }

  /** Python's answer, if it is to what the address now asks. */
  get current(): Selected | undefined {
    const { latest, host } = this;
    const fits = latest && SELECTING.every((name) => (host.text(name) ?? "") === latest.asked[name]);
    return fits ? latest : undefined;
  }

  get possible(): boolean {
    return this.host.live && this.selectable !== null;
  }

  offer(selectable: Selectable | null): void {
    const names = (of: Selectable | null) => JSON.stringify(of?.columns.map(({ name }) => name));
    const same = names(selectable) === names(this.selectable);
    this.selectable = selectable;
    this.menu.hidden = !this.possible;
    this.filter.hidden = !selectable?.columns.length;
    if (!same)
      fill(
        this.column,
        ...(selectable?.columns ?? []).map(({ name }) => el("option", { value: name }, name)),
      );
    this.suggest();
  }

  receive(selected: Selected | null): void {
    this.latest = selected;
  }

  /** What the search box can do with this text. */
  offers(text: string): Offer[] {
    if (!this.possible) return [];
    const meaning = { title: `By meaning: “${text}”`, run: () => this.set({ like: text, contains: null }) };
    const exact = { title: `All that hold “${text}”`, run: () => this.set({ contains: text, like: null }) };
    return this.selectable?.byMeaning ? [meaning, exact] : [exact];
  }

  set(changes: Record<string, string | null>): void {
    this.host.go({ ...changes, page: null, word: null, row: null });
    this.listeners.changed();
  }

  clear(): void {
    this.set(Object.fromEntries(SELECTING.map((name) => [name, null])));
  }

  toggle(condition: string): void {
    const now = this.conditions();
    const next = now.includes(condition) ? now.filter((other) => other !== condition) : [...now, condition];
    this.set({ where: next.join("\n") || null });
  }

  panel(data: Scored): Child[] {
    const found = this.current;
    const total = count(data.labels.length - data.added.length);
    const title = found ? `${count(found.count)} of ${total}` : "Selecting…";
    const clear = this.host.live && button("Clear", () => this.clear());
    const head = [
      el("header", {}, el("h2", {}, title), clear),
      el("p", { className: "badges" }, ...this.chips(data)),
    ];
    if (!found) return head;
    const shares = found.values.map(({ column, value, inside, outside }) =>
      el(
        "p",
        { className: "standout" },
        el("b", {}, `${percent(inside)} `),
        `have ${column} `,
        el("i", {}, value),
        `; ${percent(outside)} of the rest do.`,
      ),
    );
    return [
      ...head,
      this.topic(data) && el("p", { className: "muted" }, this.topic(data)?.sentence),
      found.words.length > 0 && el("p", {}, "Their own words: ", el("i", {}, found.words.join(", "))),
      ...shares,
      el("ol", { className: "rows" }, ...found.rows.map((each, i) => this.line(each, found.cosines?.[i]))),
      this.host.live && found.count > PAGE && this.pager(found),
    ];
  }

  private line({ row, label, cells }: ShownRow, cosine?: number): HTMLElement {
    const { picked, pointed } = this.listeners;
    const facts = [
      cosine !== undefined && `cosine ${fixed(cosine, 2)}`,
      ...cells.slice(0, 3).map(([, cell]) => cell),
    ];
    const text = el("span", { className: "clamped", dir: "auto" }, label);
    const link = el(
      "button",
      { className: "link", onclick: () => picked(row) },
      text,
      el("small", { className: "muted" }, facts.filter(Boolean).join(" · ")),
    );
    link.onpointerenter = link.onfocus = () => pointed(row);
    link.onpointerleave = link.onblur = () => pointed(-1);
    return el("li", {}, link);
  }

  private pager({ first, rows, count: total }: Selected): HTMLElement {
    const turn = (title: string, page: number) =>
      Object.assign(
        button(title, () => this.host.remember({ page: page || null }, 0)),
        { disabled: page < 0 || page * PAGE >= total },
      );
    const range = el("span", { className: "muted" }, `${count(first + 1)} to ${count(first + rows.length)}`);
    return el(
      "p",
      { className: "badges" },
      turn("Previous", first / PAGE - 1),
      range,
      turn("Next", first / PAGE + 1),
    );
  }

  private chips(data: Scored): HTMLElement[] {
    const chip = (title: string, remove: () => void) =>
      Object.assign(button(this.host.live ? `${title} ×` : title, remove, "Remove"), {
        className: "chip",
        disabled: !this.host.live,
      });
    const titles = {
      like: `like “${this.host.text("like")}”`,
      contains: `holds “${this.host.text("contains")}”`,
      topic: this.topic(data)?.name ?? "a topic",
      lasso: "drawn",
    };
    const given = Object.entries(titles).filter(([name]) => this.host.text(name));
    return [
      ...given.map(([name, title]) => chip(title, () => this.set({ [name]: null }))),
      ...this.conditions().map((condition) => chip(condition, () => this.toggle(condition))),
    ];
  }

  private topic({ regions }: Scored) {
    const [depth, number] = (this.host.text("topic") ?? "").split(".").map(Number);
    return regions[depth]?.[number];
  }

  private conditions(): string[] {
    return (this.host.text("where") ?? "").split("\n").filter(Boolean);
  }

  private suggest(): void {
    const { values = [] } = this.selectable?.columns.find(({ name }) => name === this.column.value) ?? {};
    fill(this.values, ...values.map((value) => el("option", { value })));
  }
}
