// Word2Vec: one epoch control over a map of words, the training curves and four panels.
import { button, segmented } from "../../controls/inputs";
import { Scrubber } from "../../controls/scrubber";
import { Search } from "../../controls/search";
import { el, fill, fixed } from "../../host/dom";
import type { Host, Scene } from "../../host/host";
import type { Standings, Word2VecData } from "../../python";
import { videoButton } from "../../stage/video";
import { progressCharts } from "./charts";
import { WordMap } from "./map";
import { method } from "./method";
import { Questions } from "./questions";
import word2vecCss from "./word2vec.css";

export const css = word2vecCss;
export const create = (host: Host): Scene<Word2VecData> => new Word2Vec(host);

const PANELS = { neighbors: "Neighbours", similarity: "Similarity", analogy: "Analogy", how: "How it works" };
const MOST_TRAILS = 8;
type Panel = keyof typeof PANELS;

class Word2Vec implements Scene<Word2VecData> {
  private data?: Word2VecData;
  /** The epoch that the visitor chose. Without one, the newest is shown. */
  private wanted = Infinity;
  private step = 0;
  private panel: Panel;
  private trails: string[] = [];
  private readonly map: WordMap;
  private readonly questions: Questions;
  private readonly scrubber: Scrubber;
  private readonly search = new Search("Find a word", (index) => this.map.visit(index));
  private readonly clear = button("Clear trails", () => this.follow([]));
  private readonly trust = el("span", { className: "trust" });
  private readonly charts = el("div", { className: "charts" });
  private readonly how = el("div", { className: "how", tabIndex: 0 });

  constructor(private readonly host: Host) {
    this.panel = host.choice("panel", Object.keys(PANELS) as Panel[]);
    this.map = new WordMap(host, (word) => this.choose(word));
    this.questions = new Questions(host, (word) => this.choose(word));
    this.scrubber = new Scrubber(host, {
      label: "Epoch",
      min: 0,
      max: 0,
      value: 0,
      playRate: 0.9,
      format: (step) => `${this.data?.epochs[step] ?? ""}`,
      onInput: (step) => {
        const epochs = this.data?.epochs ?? [];
        this.wanted = step < epochs.length - 1 ? epochs[step] : Infinity;
        this.refresh();
      },
      onRelease: () => host.remember({ epoch: this.wanted < Infinity ? this.wanted : null }),
    });
    const tabs = segmented("Panel", PANELS, this.panel, (panel) => {
      this.panel = panel;
      host.go({ panel: panel === "neighbors" ? null : panel });
      this.refresh();
    });
    const { stage } = this.map;
    const png = stage.pngButton(() => ({ name: "word2vec", caption: this.caption() }));
    const video = videoButton(
      host,
      () => "word2vec",
      () => [stage],
      () => this.scrubber,
    );
    stage.top.append(
      this.search.element,
      this.clear,
      el("div", { className: "push" }, this.trust, el("span", { className: "tools" }, png, video)),
    );
    const side = el("aside", {}, this.charts, tabs.element, this.questions.element, this.how);
    const picture = el(
      "div",
      { className: "picture" },
      stage.element,
      this.scrubber.element,
      this.map.legend,
    );
    host.root.append(el("div", { className: "word2vec" }, picture, side));
  }

  update(data: Word2VecData): void {
    if (!this.scrubber.busy) this.wanted = this.host.number("epoch", Infinity);
    this.trails = this.host.text("trails")?.split("|").slice(-MOST_TRAILS) ?? [];
    this.data = data;
    this.map.offer(data.atlas);
    this.search.setLabels(data.atlas?.words ?? []);
    this.refresh();
  }

  /** A click on the map or in a list: the word gets a trail, and the open panel asks about it. */
  private choose(word: string): void {
    this.questions.ask(this.panel === "how" ? "neighbors" : this.panel, word);
    this.follow([...this.trails.filter((other) => other !== word), word].slice(-MOST_TRAILS));
  }

  private follow(words: string[]): void {
    this.trails = words;
    this.host.go({ trails: words.join("|") || null });
    this.refresh();
  }

  private refresh(): void {
    const { data, panel, host } = this;
    if (!data) return;
    const { atlas, report, epochs } = data;
    const newest = data.training || !atlas ? (report?.losses.length ?? 0) : atlas.trust.length - 1;
    const step = Math.max(0, Math.min(newest, epochs.filter((epoch) => epoch <= this.wanted).length - 1));
    this.step = step;
    this.scrubber.set(step, epochs.length - 1);
    const answer = data.answers?.[panel === "how" ? "neighbors" : panel];
    const listed = (answer?.history as Standings | null | undefined)?.rankings?.[step] ?? [];
    const asked = answer?.history ? answer.words : [];
    this.map.show(
      step,
      [...asked, ...this.trails],
      listed.map(([word]) => word),
    );
    this.clear.hidden = !this.trails.length;
    const trust = atlas?.trust[step];
    fill(this.trust, trust !== undefined && `Trustworthiness ${fixed(trust, 2)}`);
    this.trust.title = `At K = ${atlas?.trust_k}. 1: every neighbour on the map is a true one. 0.5: chance.`;
    fill(this.charts, ...(report ? progressCharts(report, step, host.palette) : []));
    this.how.hidden = panel !== "how";
    this.questions.element.hidden = panel === "how";
    if (panel === "how") fill(this.how, ...method(data, step));
    else this.questions.show(panel, data, step);
  }

  private caption(): string {
    const { title, epochs, engine, atlas } = this.data as Word2VecData;
    const projection = engine === "tsne" ? "t-SNE" : "PCA";
    return `Word2Vec, ${title}, epoch ${epochs[this.step]}: ${projection} of ${atlas?.words.length} words`;
  }
}
