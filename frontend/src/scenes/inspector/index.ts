// The inspector on its own, beside the Plotly view. Python says which word is chosen.
import { el } from "../../host/dom";
import type { Host, Scene } from "../../host/host";
import type { Scored } from "./data";
import { KScrubber } from "./k";
import { Inspector } from "./panel";

export { default as css } from "./inspector.css";

export function create(host: Host): Scene<Scored & { point: number }> {
  let draw = () => {};
  const k = new KScrubber(host, () => draw());
  const inspector = new Inspector(host, (point) => host.send({ point }));
  host.root.append(el("div", { className: "alone" }, k.element, inspector.element));
  return {
    update(data) {
      k.offer(data.ks);
      draw = () => inspector.show(data, data.point, k.step);
      draw();
    },
  };
}
