// The camera and furniture settings.
import { button, menu, row, segmented, toggle } from "../../controls/inputs";
import { Scrubber } from "../../controls/scrubber";
import type { Host } from "../../host/host";
import type { Lens, Pose } from "../../stage/rig";
import type { Stage } from "../../stage/stage";

const SHOWN = { x: "X", y: "Y", z: "Z", xz: "XZ", xy: "XY", yz: "YZ" };
const EXTRAS = { labels: "Labels", fog: "Fog", map: "Minimap", hud: "Keys", trails: "Trails" };
const USUAL = "x.y.z.xz.labels.fog.map.hud";
const FOV = 42;

export type Part = keyof typeof SHOWN | keyof typeof EXTRAS;

const view = (yaw: number, pitch: number, distance = 45): Pose => ({
  x: 0,
  y: 0,
  z: 0,
  yaw,
  pitch,
  distance,
});
export const PRESETS = {
  Front: view(0, 0),
  Top: view(0, -Math.PI / 2),
  Side: view(Math.PI / 2, 0),
  Isometric: view(Math.PI / 4, -Math.atan2(18, Math.hypot(24, 24)), Math.hypot(24, 18, 24)),
};
export const HOME = view(0.3, -0.28, 39);
export const FLAT_HOME = view(0, 0, 44);
const FLAT_PARTS = ["labels", "trails"];

export class Settings {
  readonly menu: HTMLElement;
  octant: "all" | "positive" | "negative";
  private readonly flat: boolean;
  private readonly shown: Set<string>;
  private readonly toggles = new Map<Part, { set(on: boolean): void }>();

  constructor(
    private readonly host: Host,
    stage: Stage,
    private readonly onChange: () => void,
  ) {
    const { rig, gestures } = stage;
    this.flat = rig.flat;
    rig.lens = rig.flat ? "parallel" : host.choice<Lens>("lens", ["perspective", "parallel", "two-point"]);
    rig.fov = host.number("fov", FOV, 10, 120);
    gestures.sensitivity = host.number("mouse", 1, 0.2, 3);
    this.octant = rig.flat ? "all" : host.choice("octant", ["all", "positive", "negative"]);
    this.shown = new Set((host.text("show") ?? USUAL).split("."));

    const lenses = { perspective: "Perspective", parallel: "Parallel", "two-point": "Two-point" };
    const lens = segmented<Lens>("Camera", lenses, rig.lens, (chosen) => {
      rig.lens = chosen;
      this.save({ lens: chosen === "perspective" ? null : chosen });
    });
    const octants = { all: "All", positive: "+ + +", negative: "− − −" };
    const octant = segmented("Octant", octants, this.octant, (chosen) => {
      this.octant = chosen;
      this.save({ octant: chosen === "all" ? null : chosen });
    });
    const fov = new Scrubber(host, {
      label: "Field of view",
      min: 10,
      max: 120,
      value: rig.fov,
      format: (degrees) => `${degrees}°`,
      onInput: (degrees) => {
        rig.fov = degrees;
        stage.invalidate();
      },
      onRelease: (degrees) => host.remember({ fov: degrees === FOV ? null : degrees }),
    });
    const mouse = new Scrubber(host, {
      label: "Mouse speed",
      min: 0.2,
      max: 3,
      step: 0.1,
      value: gestures.sensitivity,
      format: (factor) => `${factor.toFixed(1)}×`,
      onInput: (factor) => {
        gestures.sensitivity = factor;
      },
      onRelease: (factor) => host.remember({ mouse: factor === 1 ? null : factor }),
    });
    const presets = Object.entries(PRESETS).map(([name, pose]) => button(name, () => stage.glide(pose)));
    const solid = [
      row("Look", ...presets),
      row("Camera", lens.element),
      fov.element,
      mouse.element,
      row("Octant", octant.element),
      row("Axes", ...this.switches(SHOWN, ["x", "y", "z"])),
      row("Grids", ...this.switches(SHOWN, ["xz", "xy", "yz"])),
    ];
    const extras = (rig.flat ? FLAT_PARTS : Object.keys(EXTRAS)) as (keyof typeof EXTRAS)[];
    this.menu = menu(
      host,
      "View",
      ...(rig.flat ? [] : solid),
      row("Show", ...this.switches(EXTRAS, extras)),
      row(
        "",
        button("Back to the start", () => host.reset(["camera", "lens", "fov", "show", "octant", "mouse"])),
      ),
    );
  }

  has(part: Part): boolean {
    return this.shown.has(part) && (!this.flat || FLAT_PARTS.includes(part));
  }

  set(part: Part, on: boolean): void {
    if (on) this.shown.add(part);
    else this.shown.delete(part);
    this.toggles.get(part)?.set(on);
    const show = Object.keys({ ...SHOWN, ...EXTRAS })
      .filter((name) => this.shown.has(name))
      .join(".");
    this.save({ show: show === USUAL ? null : show || "none" });
  }

  private switches<P extends Part>(titles: Record<P, string>, parts: P[]): HTMLElement[] {
    return parts.map((part) => {
      const control = toggle(titles[part], this.has(part), (on) => this.set(part, on));
      this.toggles.set(part, control);
      return control.element;
    });
  }

  private save(values: Record<string, string | number | null>): void {
    this.host.go(values);
    this.onChange();
  }
}
