// Neighbours, similarity and analogy. Words go to Python by the URL; an answer holds every epoch.
import { curves } from "../../controls/curve";
import { button } from "../../controls/inputs";
import { count, el, fill, fixed } from "../../host/dom";
import type { Host } from "../../host/host";
import type { Closeness, Standings, Word2VecData } from "../../python";
import { similarityBars } from "./charts";
import type { Question } from "./data";

/** Each box's name in the URL, its label, and the text before it. */
const FIELDS: Record<Question, string[][]> = {
  neighbors: [["word", "Word", "Nearest to"]],
  similarity: [
    ["first", "First word", ""],
    ["second", "Second word", "and"],
  ],
  analogy: [
    ["start", "Start from", ""],
    ["minus", "Minus", "−"],
    ["plus", "Plus", "+"],
  ],
};

export class Questions {
  readonly element: HTMLElement;
  private readonly boxes: Record<string, HTMLInputElement> = {};
  private readonly forms: Record<string, HTMLElement> = {};
  private readonly body = el("div", { className: "answer" });

  constructor(
    private readonly host: Host,
    private readonly onPick: (word: string) => void,
  ) {
    for (const [question, fields] of Object.entries(FIELDS)) {
      const parts = fields.flatMap(([name, label, before]) => [before, this.box(name, label)]);
      this.forms[question] = el("div", { className: "ask" }, ...parts);
    }
    this.element = el("div", { className: "questions" }, ...Object.values(this.forms), this.body);
  }

  /** Put a word in a question's last box. */
  ask(question: Question, word: string): void {
    const fields = FIELDS[question];
    if (this.host.live) this.set(fields[fields.length - 1][0], word);
  }

  show(question: Question, data: Word2VecData, step: number): void {
    for (const [name, form] of Object.entries(this.forms)) form.hidden = name !== question;
    const answer = data.answers?.[question];
    const words = FIELDS[question].map(([name], i) => {
      const word = this.host.text(name) ?? answer?.words[i] ?? "";
      const box = this.boxes[name];
      if (box.defaultValue !== word) box.value = box.defaultValue = word; // else it may be being typed in
      return word;
    });
    this.body.inert = words.some((word, i) => answer && word !== answer.words[i]);
    if (!answer?.history) {
      const waiting = data.training ? "This fills in when training ends." : "";
      fill(this.body, el("p", { className: "muted", role: "status" }, answer?.message ?? waiting));
    } else if (question === "similarity") {
      fill(this.body, ...similarityBars(answer.history as Closeness, data.epochs, step));
    } else {
      fill(this.body, ...this.standings(answer.history as Standings, data, step, question));
    }
  }

  private box(name: string, ariaLabel: string): HTMLInputElement {
    const box = el("input", {
      type: "search",
      ariaLabel,
      spellcheck: false,
      autocapitalize: "off",
      maxLength: 200,
    });
    box.readOnly = !this.host.live;
    box.onchange = () => this.set(name, box.value.trim());
    this.boxes[name] = box;
    return box;
  }

  private set(name: string, word: string): void {
    this.host.go({ [name]: word || null });
  }

  private standings(
    { rankings, ranks }: Standings,
    data: Word2VecData,
    step: number,
    question: Question,
  ): HTMLElement[] {
    const worst = data.atlas?.vocabulary ?? 1;
    const history = (word: string) => {
      const values = ranks[word].map((rank) => -Math.log(rank ?? worst));
      const line = curves(
        [{ values, colour: "var(--accent)" }],
        [-Math.log(worst), 0],
        step / (values.length - 1 || 1),
      );
      const title = `Rank by epoch: ${ranks[word].map((rank) => rank ?? "absent").join(", ")}`;
      return [
        el("td", { className: "spark", title }, line),
        change(ranks[word][step - 1], ranks[word][step]),
      ];
    };
    const rows = rankings[step].map(([word, cosine], i) => {
      const link = Object.assign(
        button(word, () => this.onPick(word), word),
        { className: "link" },
      );
      const middle = question === "neighbors" ? history(word) : [meter(cosine)];
      const cells = [el("td", {}, `${i + 1}`), el("td", {}, link), ...middle, el("td", {}, fixed(cosine, 3))];
      return el("tr", {}, ...cells);
    });
    const heads = ["", "", ...(question === "neighbors" ? ["rank by epoch", "change"] : [""]), "cosine"];
    const head = el("tr", {}, ...heads.map((text) => el(text ? "th" : "td", {}, text)));
    const note =
      question === "neighbors"
        ? `Among all ${count(worst)} words. Each line runs from the last rank up to the first, on a log scale.`
        : "The three given words are left out. One of them is often the nearest of all.";
    return [
      el("table", { className: `mono ${question}` }, head, ...rows),
      el("p", { className: "muted" }, note),
    ];
  }
}

function change(before: number | null | undefined, now: number | null): HTMLElement {
  const risen = before && now ? before - now : 0;
  const text = risen ? `${risen > 0 ? "▲" : "▼"}${count(Math.abs(risen))}` : "·";
  const style = `color: var(--${risen > 0 ? "true" : risen < 0 ? "false" : "muted"})`;
  return el("td", { style, title: "Places gained or lost since the epoch before" }, text);
}

function meter(cosine: number): HTMLElement {
  const bar = el("i", { style: `width: ${100 * Math.max(0, cosine)}%` });
  return el("td", {}, el("span", { className: "track" }, bar));
}
