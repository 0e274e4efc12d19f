// A WebGL canvas under a 2D canvas, with a camera. It draws only when something has changed.

import { Color, Matrix4, type Mesh, type Object3D, Scene, Vector4, WebGLRenderer } from "three";
import { pngButton } from "../controls/inputs";
import { el, still } from "../host/dom";
import { downloadPng } from "../host/download";
import { SERIF } from "../host/fonts";
import type { Host } from "../host/host";
import { penFor } from "../still/pen";
import { Gestures } from "./gestures";
import { Labels } from "./labels";
import { type Pose, Rig } from "./rig";

type Xyz = ArrayLike<number>;

export class Stage {
  readonly element: HTMLElement;
  /** Controls go in these two bars. Labels keep clear of them. */
  readonly top = el("div", { className: "bar" });
  readonly bottom = el("div", { className: "bar bottom" });
  readonly canvas: HTMLCanvasElement;
  readonly renderer = new WebGLRenderer({ antialias: true, preserveDrawingBuffer: still });
  readonly scene = new Scene();
  readonly rig: Rig;
  readonly gestures: Gestures;
  readonly pen: CanvasRenderingContext2D;
  readonly labels: Labels;
  readonly toClip = new Matrix4();
  /** Move things. Return true to get another frame. */
  onStep: (seconds: number) => boolean = () => false;
  /** Draw with `pen` and `labels`, in CSS pixels. Return true to get another frame. */
  onOverlay: (seconds: number) => boolean | undefined = () => false;
  /** WebGL's picture can be copied only straight after it is drawn. */
  onDrawn?: (layers: HTMLCanvasElement[]) => void;
  /** For a still picture: how to draw a WebGL object with the pen instead. False if it has too many marks. */
  readonly vectors = new Map<Object3D, () => boolean>();
  /** Of the last frames: their count, rate, and the script's time in one. */
  readonly stats = { frames: 0, perSecond: 0, scriptMs: 0 };
  width = 1;
  height = 1;
  ratio = 1;
  private readonly overlay = el("canvas", { className: "overlay", ariaHidden: "true" });
  private readonly sizes = new ResizeObserver(() => this.resize());
  private request = 0;
  private last: number | undefined;

  /** `intricate` is for overlays of thousands of thin shapes, which the processor fills sooner than a GPU. */
  constructor(
    readonly host: Host,
    home: Pose,
    description: string,
    intricate = false,
  ) {
    this.canvas = Object.assign(this.renderer.domElement, {
      tabIndex: 0,
      role: "img",
      ariaLabel: description,
    });
    this.pen = penFor(this.overlay, { willReadFrequently: intricate });
    this.labels = new Labels(this.pen, host.palette.background, host.presenting ? 1.4 : 1);
    this.scene.background = new Color(host.palette.background);
    this.rig = new Rig(home);
    Object.assign(this.rig.pose, this.rig.parse(host.view.camera));
    host.cameras.push(() => {
      this.rig.glide(this.rig.parse(host.view.camera) ?? this.rig.home);
      this.invalidate();
    });
    this.gestures = new Gestures(this);
    const lost = el(
      "p",
      { className: "notice", hidden: true },
      "The graphics were reset. Drawing resumes shortly.",
    );
    this.element = el("div", { className: "stage" }, this.canvas, this.overlay, this.top, this.bottom, lost);
    Object.assign(this.element, { stage: this }); // for the console and for tests
    for (const type of ["webglcontextlost", "webglcontextrestored"]) {
      const changed = () => {
        lost.hidden = type === "webglcontextrestored";
        this.invalidate();
      };
      this.canvas.addEventListener(type, changed, { signal: host.signal });
    }
    this.sizes.observe(this.element);
    host.signal.addEventListener("abort", () => this.dispose());
  }

  get unitsPerPixel(): number {
    return (2 * this.rig.halfHeight) / Math.min(this.width, this.height);
  }

  invalidate(): void {
    if (!this.host.signal.aborted) this.request ||= requestAnimationFrame((now) => this.frame(now));
  }

  /** The visitor moved the camera: redraw, and put it in the address once it rests. */
  moved(): void {
    this.invalidate();
    this.host.remember({ camera: this.rig.saved }, 700);
  }

  /** Listen on the picture, and on the page while nothing else there has the keyboard. */
  onKey(type: "keydown" | "keyup", listener: (event: KeyboardEvent) => void): void {
    this.canvas.addEventListener(type, listener);
    const unclaimed = (event: KeyboardEvent) => {
      if (!(event.target instanceof Element) || !event.target.matches("body, section")) return;
      if (event.ctrlKey || event.metaKey || !/^Key[A-Z]$/.test(event.code)) return;
      event.stopPropagation(); // Streamlit would rerun on R
      listener(event);
    };
    addEventListener(type, unclaimed, { signal: this.host.signal, capture: true });
  }

  glide(to: Partial<Pose>): void {
    this.rig.glide(to);
    this.moved();
  }

  /** A world point in CSS pixels; NaN behind the camera. */
  project(point: Xyz): [number, number] {
    const clip = this.clip(point);
    return clip.w > 0.005 ? this.pixels(clip) : [Number.NaN, Number.NaN];
  }

  /** Add a line between two world points to the pen's path, cut where it passes behind the camera. */
  segment(from: Xyz, to: Xyz): void {
    const [far, near] = [this.clip(from), this.clip(to)].sort((a, b) => b.w - a.w);
    if (far.w < 0.2) return;
    if (near.w < 0.2) near.lerp(far, (0.2 - near.w) / (far.w - near.w));
    this.pen.moveTo(...this.pixels(far));
    this.pen.lineTo(...this.pixels(near));
  }

  /** The picture at twice its size, with a caption below. */
  photograph(caption: string): HTMLCanvasElement {
    this.resize(2);
    const out = el("canvas", { width: this.canvas.width, height: this.canvas.height + 72 });
    const pen = out.getContext("2d") as CanvasRenderingContext2D;
    pen.fillStyle = this.host.palette.background;
    pen.fillRect(0, 0, out.width, out.height);
    for (const layer of [this.canvas, this.overlay]) pen.drawImage(layer, 0, 0);
    Object.assign(pen, { fillStyle: this.host.palette.muted, font: `30px ${SERIF}` });
    pen.font = `${Math.min(30, (30 * (out.width - 56)) / pen.measureText(caption).width)}px ${SERIF}`;
    pen.fillText(caption, 28, out.height - 26);
    this.resize();
    return out;
  }

  pngButton(about: () => { name: string; caption: string }): HTMLElement {
    return pngButton(() => {
      const { name, caption } = about();
      downloadPng(name, [this.photograph(caption)]);
    });
  }

  private clip(point: Xyz): Vector4 {
    return new Vector4(point[0], point[1], point[2], 1).applyMatrix4(this.toClip);
  }

  private pixels({ x, y, w }: Vector4): [number, number] {
    return [(this.width / 2) * (1 + x / w), (this.height / 2) * (1 - y / w)];
  }

  private resize(ratio = still ? 2 : Math.min(devicePixelRatio, 2)): void {
    const { clientWidth: width, clientHeight: height } = this.element;
    if (!width || !height) return;
    Object.assign(this, { width, height, ratio });
    this.renderer.setDrawingBufferSize(width, height, ratio);
    Object.assign(this.overlay, { width: this.canvas.width, height: this.canvas.height });
    if (this.draw(0)) this.invalidate();
  }

  private frame(now: number): void {
    this.request = 0;
    const seconds = this.last === undefined ? 1 / 60 : (now - this.last) / 1000;
    if (this.last !== undefined && seconds > 0) {
      this.stats.perSecond += (1 / seconds - this.stats.perSecond) * (this.stats.perSecond ? 0.15 : 1);
    }
    if (this.draw(seconds)) this.invalidate();
    this.last = this.request || this.gestures.dragging ? now : undefined;
  }

  private draw(seconds: number): boolean {
    const began = performance.now();
    const { width, height, ratio, pen, labels } = this;
    const stepping = this.onStep(seconds);
    const gliding = this.rig.advance(seconds, width / height);
    const { camera } = this.rig;
    this.toClip.multiplyMatrices(camera.projectionMatrix, camera.matrixWorldInverse);
    pen.setTransform(ratio, 0, 0, ratio, 0, 0);
    pen.clearRect(0, 0, width, height);
    if (still) this.drawAsVectors();
    this.renderer.render(this.scene, camera);
    labels.begin(width, height, ratio);
    const origin = this.element.getBoundingClientRect();
    for (const control of [...this.top.children, ...this.bottom.children]) {
      const box = control.getBoundingClientRect();
      labels.reserve({ x: box.x - origin.x, y: box.y - origin.y, width: box.width, height: box.height });
    }
    const fading = this.onOverlay(seconds);
    this.onDrawn?.([this.canvas, this.overlay]);
    this.stats.frames++;
    this.stats.scriptMs = performance.now() - began;
    return stepping || gliding || labels.behind || Boolean(fading);
  }

  /** What is left to WebGL, if anything, becomes an image. */
  private drawAsVectors(): void {
    const objects = this.scene.children.toSorted((a, b) => a.renderOrder - b.renderOrder);
    for (const object of objects) object.visible = !this.vectors.get(object)?.();
    this.canvas.style.visibility = objects.some((object) => object.visible) ? "" : "hidden";
    this.pen.globalAlpha = 1;
  }

  private dispose(): void {
    cancelAnimationFrame(this.request);
    this.sizes.disconnect();
    this.scene.traverse((object) => {
      const { geometry, material } = object as Mesh;
      for (const part of [geometry, material].flat()) part?.dispose();
    });
    this.renderer.dispose();
    this.renderer.forceContextLoss();
  }
}
