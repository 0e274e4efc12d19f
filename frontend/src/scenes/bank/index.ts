// The bank: how well each axis holds together in this space, and the visitor's words placed on any two.
import { el, fill, fixed } from "../../host/dom";
import type { Host, Scene } from "../../host/host";
import type { FittedAxis, Placed, WithTrail } from "../../python";
import { scatter, spectrum } from "../words/figures";
import { agreementText, part, title, toolbar } from "../words/parts";
import { WordPlot } from "../words/plot";
import { ScaleMenu, scalesOf } from "../words/scales";

export { default as css } from "../words/words.css";

function axisRow(axis: FittedAxis): HTMLButtonElement {
  const width = Math.min(100, Math.max(0, axis.agreement ?? 0) / 0.006);
  return el(
    "button",
    { className: `link rated${axis.weak ? " weak" : ""}`, value: axis.name, title: agreementText(axis) },
    el("span", {}, axis.name),
    part("track", el("i", { style: `width: ${width}%` })),
    el("span", { className: "mono" }, axis.agreement === null ? "–" : fixed(axis.agreement, 2)),
  );
}

function anchors({ pairs, absent }: FittedAxis): string {
  const lacking = absent.length ? ` Not in this space: ${absent.join(", ")}.` : "";
  return `${pairs.map(([high, low]) => `${low}–${high}`).join(", ")}.${lacking}`;
}

export function create(host: Host): Scene<WithTrail<Placed>> {
  const { palette } = host;
  let data: Placed;
  const [plane, strip] = [new WordPlot(host), new WordPlot(host)];
  const across = new ScaleMenu(host, "axis", "Axis of the spectrum", draw);
  const up = new ScaleMenu(host, "up", "Upward axis", draw);
  const [list, upNote, stripNote] = [part("list"), el("small"), el("small")];
  const steer = across.steerButton(() => data.axes);
  const sheet = part(
    "sheet two bank",
    part("near", title("Agreement", "each pair with the others; hatched if weak"), list),
    part("panel", part("head", el("h2", {}, "Upward"), up.element, upNote), plane.element),
    part(
      "panel strip",
      part("head", el("h2", {}, "Across"), across.element, steer, stripNote),
      strip.element,
    ),
  );
  const showTrail = toolbar(host, sheet, "features", "Features");
  plane.onHover = strip.onHover = (label) => {
    plane.highlight(label);
    strip.highlight(label);
  };

  function draw(): void {
    const scales = scalesOf(data);
    const danger = scales.findIndex(({ name }) => name === "danger");
    const [x, y] = [across.offer(scales, 0), up.offer(scales, danger < 0 ? 1 : danger)];
    fill(list, ...across.adopt(data.axes.map(axisRow)));
    plane.element.hidden = strip.element.hidden = !x;
    if (steer) steer.hidden = !x;
    if (!x || !y) return;
    const marks = data.labels.map((label) => ({ label, colour: palette.categories[0] }));
    upNote.textContent = upNote.title = anchors(data.axes[scales.indexOf(y)]);
    stripNote.textContent = stripNote.title = anchors(data.axes[scales.indexOf(x)]);
    plane.show(scatter(marks, x, y, palette));
    strip.show(spectrum(marks, x, palette));
  }

  return {
    update({ result, trail }) {
      data = result;
      showTrail(trail, host.text("word") ?? "king");
      draw();
    },
  };
}
