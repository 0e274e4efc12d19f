// A text as a bundle of features. A feature opens the words that fire it, and those open their bundles.
import { button } from "../../controls/inputs";
import { key, marker } from "../../controls/legend";
import { type Child, count, el, fill, fixed } from "../../host/dom";
import type { Host, Scene } from "../../host/host";
import type { Feature, FeatureBundle, FeatureReading, FeaturesData } from "../../python";
import { part, title, toolbar, wordButton, wordRow } from "../words/parts";
import shared from "../words/words.css";
import own from "./features.css";

export const css = shared + own;

const weight = (feature?: Feature) => (feature ? feature.activation * feature.idf : 0);
const name = (feature: Feature) =>
  feature.explanation ?? (feature.top_words.slice(0, 3).join(", ") || "no single word");

export function create(host: Host): Scene<FeaturesData> {
  let data: FeatureReading;
  let unfolded = false;
  const [table, opened, figures] = [part("bundle"), part("opened"), el("p", { className: "note figures" })];
  const showTrail = toolbar(
    host,
    part("sheet features", table, opened, figures),
    "semantic_axes",
    "Semantic Axes",
  );
  const own = (bundle: FeatureBundle, { index }: Feature) =>
    bundle.features.find((other) => other.index === index);
  const colour = (bundle: number) => host.palette.categories[bundle];

  /** Each training numbers its features anew, so the address says which one it means. */
  const address = ({ index }: Feature) =>
    [index, data.report.training].filter((part) => part !== null).join("@");

  function unopened(): Child {
    const [index, training = null] = host.text("feature")?.split("@") ?? [];
    if (index === undefined || training === data.report.training) return false;
    const text = `This link names feature ${index} of another training, which has no match here. This is the strongest one.`;
    return el("p", { className: "unopened", role: "status" }, text);
  }

  function firing(feature: Feature): Child[] {
    const strips = data.bundles.flatMap((bundle) => {
      const values = own(bundle, feature)?.by_token ?? [];
      const tokens = values.map((value, at) => {
        const style = `--share: ${(55 * value) / Math.max(...values)}%`;
        return el(
          "span",
          { style, title: fixed(value, 1) },
          bundle.pieces[at],
          value > 0 && el("small", {}, fixed(value, 1)),
        );
      });
      return values.length > 1 ? [el("p", { className: "tokens mono", dir: "auto" }, ...tokens)] : [];
    });
    const next = feature.promotes.map((token) => el("span", {}, token));
    return [
      strips.length > 0 && el("p", { className: "note" }, "Where it fires:"),
      ...strips,
      next.length > 0 &&
        el("p", { className: "note" }, "Next tokens that it promotes, by its direct effect:"),
      next.length > 0 && el("p", { className: "tokens mono" }, ...next),
    ];
  }

  /** Each feature once. Of two texts, what they share comes first. */
  function ranked(): Feature[] {
    const all = data.bundles.flatMap((bundle) => bundle.features);
    const weights = (feature: Feature) => data.bundles.map((bundle) => weight(own(bundle, feature)));
    const by = (pick: typeof Math.min, a: Feature, b: Feature) => pick(...weights(b)) - pick(...weights(a));
    return all
      .filter((feature) => all.find(({ index }) => index === feature.index) === feature)
      .sort((a, b) => by(Math.min, a, b) || by(Math.max, a, b));
  }

  function strength(feature: Feature, bundle: number, longest: number): HTMLElement {
    const value = weight(own(data.bundles[bundle], feature));
    const style = `width: ${(100 * value) / longest}%; color: ${feature.generic ? "var(--faint)" : colour(bundle)}`;
    return part(
      "strength",
      part("track", el("i", { style })),
      el("span", { className: "mono muted" }, value > 0 && fixed(value, 1)),
    );
  }

  function row(feature: Feature, chosen: boolean, longest: number): HTMLElement {
    const { bundles } = data;
    const dots = bundles[0].similar.map(({ shared }) =>
      el("i", { className: shared.includes(feature.index) ? "lit" : "" }),
    );
    const onclick = () => {
      host.go({ feature: address(feature) });
      draw();
    };
    return el(
      "button",
      {
        className: `link feature${chosen ? " chosen" : ""}`,
        onclick,
        ariaCurrent: `${chosen}`,
        title: name(feature),
      },
      el("span", { className: feature.explanation ? "" : "mono" }, name(feature)),
      strength(feature, 0, longest),
      bundles[1] ? strength(feature, 1, longest) : part("dots", ...dots),
    );
  }

  function head(): Child[] {
    const [{ similar }, second] = data.bundles;
    if (second) {
      const keys = data.bundles.map(({ text }, i) => key(marker(colour(i)), text));
      return [title("Features", "the shared ones first"), ...keys];
    }
    const columns = similar.map(({ word, score }) =>
      Object.assign(wordButton(host, word), { title: `Similarity ${fixed(score, 2)}` }),
    );
    const about = el("small", {}, "Similar words, and the features that they share →");
    return [
      title("Features", "named by their top words"),
      part("about", about, "activation × idf"),
      part("dots", ...columns),
    ];
  }

  /** A built-in feature travels as its direction, so that the link holds on any server. */
  function steerButton(feature: Feature): Child {
    const { steers: model, sae, layer } = data.report;
    const source = feature.direction ? { vector: feature.direction } : { feature: feature.index, sae };
    const steer = JSON.stringify({ name: `feature: ${name(feature).slice(0, 80)}`, layer, ...source });
    return (
      host.live && model && button("Steer with this", () => host.open("thought_sphere", { model, steer }))
    );
  }

  function open(feature: Feature): Child[] {
    const { top_words: words, top_activations: values, url } = feature;
    return [
      title(
        `Feature ${feature.index}`,
        url && el("a", { href: url, target: "_blank", rel: "noreferrer" }, "Neuronpedia ↗"),
      ),
      steerButton(feature),
      unopened(),
      feature.explanation && el("p", {}, feature.explanation),
      ...firing(feature),
      el(
        "p",
        { className: "note" },
        `Fires on ${count(feature.fires_on)} of ${count(data.report.words)} words, so its idf is ${fixed(feature.idf, 2)}. `,
        `The ${words.length} that fire it most:`,
      ),
      part(
        "list",
        ...words.map((word, i) => wordRow(host, word, fixed(values[i], 1), values[i] / values[0])),
      ),
    ];
  }

  function draw(): void {
    const features = ranked();
    const [generic, distinctive] = [true, false].map((kind) => features.filter((f) => f.generic === kind));
    const chosen =
      features.find((feature) => address(feature) === host.text("feature")) ?? distinctive[0] ?? generic[0];
    const longest = Math.max(...data.bundles.flatMap((bundle) => bundle.features.map(weight)));
    const rows = (some: Feature[]) => some.map((feature) => row(feature, feature === chosen, longest));
    const fold = el("details", { className: "generic", open: unfolded });
    fold.ontoggle = () => {
      unfolded = fold.open;
    };
    fold.append(
      el("summary", {}, `${generic.length} generic, fired by many words: ${generic.map(name).join(" · ")}`),
      ...rows(generic),
    );
    const body = part(
      "list",
      ...rows(distinctive),
      generic.length > 0 && fold,
      !chosen && "No feature fires.",
    );
    const scrolled = table.querySelector(".list")?.scrollTop ?? 0;
    table.classList.toggle("two", data.bundles.length > 1);
    fill(table, part("feature columns", ...head()), body);
    body.scrollTop = scrolled;
    fill(opened, ...(chosen ? open(chosen) : []));
  }

  return {
    update({ result, trail, figures: sentence }) {
      data = result;
      figures.textContent = sentence;
      showTrail(trail, data.bundles[0].text);
      draw();
    },
  };
}
