// The inspector on its own, beside the Plotly view. Python says which word is chosen.
import { button } from "../../controls/inputs";
import { el } from "../../host/dom";
import { download } from "../../host/download";
import type { Host, Scene } from "../../host/host";
import type { InspectorData } from "../../python";
import { naming } from "./data";
import { KScrubber } from "./k";
import { Inspector } from "./panel";

export { default as css } from "./inspector.css";

function saveMap({ palette }: Host): void {
  const map = document.querySelector<HTMLCanvasElement>(".stDeckGlJsonChart canvas");
  if (!map) return;
  const out = el("canvas", { width: map.width, height: map.height });
  const pen = out.getContext("2d") as CanvasRenderingContext2D;
  pen.fillStyle = palette.background;
  pen.fillRect(0, 0, out.width, out.height);
  pen.drawImage(map, 0, 0);
  out.toBlob((blob) => blob && download("map.png", blob));
}

export function create(host: Host): Scene<InspectorData> {
  let draw = () => {};
  let shown: InspectorData;
  const k = new KScrubber(host, () => draw());
  const inspector = new Inspector(host, (point) => host.go(naming(shown, point)));
  const png = button("PNG", () => saveMap(host), "Save the map"); // Plotly has its own button; pydeck has none
  k.element.append(png);
  host.root.append(el("div", { className: "alone" }, k.element, inspector.element));
  return {
    update(data) {
      shown = data;
      k.offer(data.ks);
      png.hidden = !data.flat;
      draw = () => inspector.show(data, data.point, k.step);
      draw();
    },
  };
}
