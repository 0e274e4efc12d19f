// Axes, and reference grids whose spacing follows the camera's distance.
import { BufferGeometry, Float32BufferAttribute, LineSegments, ShaderMaterial, Vector3 } from "three";
import { fixed } from "../../host/dom";
import { MONO, SERIF } from "../../host/fonts";
import { rgb } from "../../host/palette";
import type { Stage } from "../../stage/stage";
import type { Settings } from "./settings";

const REACH = 24;
const AXIS = 18;
const SPACINGS = [
  [15, 0.5],
  [30, 1],
  [50, 2],
  [80, 6],
  [Infinity, 12],
];
const PLANES = { xz: [0, 2], xy: [0, 1], yz: [1, 2] } as const;
const AXES = ["x", "y", "z"] as const;

const vertexShader = /* glsl */ `
  varying vec3 place;
  void main() {
    place = position;
    gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0);
  }`;
const fragmentShader = /* glsl */ `
  uniform vec3 colour;
  varying vec3 place;
  void main() { gl_FragColor = vec4(colour, 0.8 * (1.0 - smoothstep(6.0, ${REACH}.0, length(place)))); }`;

const along = (axis: number, length: number) => AXES.map((_, i) => (i === axis ? length : 0));

export class Furniture {
  spacing = 0;
  private built = "";
  private readonly grid: LineSegments;

  constructor(
    private readonly stage: Stage,
    private readonly settings: Settings,
  ) {
    const uniforms = { colour: { value: rgb(stage.host.palette.line) } };
    const material = new ShaderMaterial({ vertexShader, fragmentShader, uniforms, transparent: true });
    material.depthWrite = false;
    this.grid = new LineSegments(new BufferGeometry(), material);
    this.grid.renderOrder = -1;
    stage.scene.add(this.grid);
    stage.vectors.set(this.grid, () => this.drawGridAsVectors());
  }

  step(): void {
    const distance = this.stage.rig.eye.length();
    this.spacing = SPACINGS.filter(([within]) => distance < within)[0][1];
    const planes = Object.entries(PLANES).filter(([name]) => this.settings.has(name as keyof typeof PLANES));
    const wanted = `${this.spacing} ${planes}`;
    if (wanted === this.built) return;
    this.built = wanted;
    const ends: number[] = [];
    for (const [a, b] of planes.flatMap(([, pair]) => [[...pair], pair.toReversed()])) {
      for (let at = -REACH; at <= REACH; at += this.spacing) {
        for (const end of [-REACH, REACH]) ends.push(...along(a, at).with(b, end));
      }
    }
    this.grid.geometry.dispose();
    this.grid.geometry = new BufferGeometry().setAttribute("position", new Float32BufferAttribute(ends, 3));
  }

  drawAxes(): void {
    const { pen, host } = this.stage;
    Object.assign(pen, { strokeStyle: host.palette.muted, lineWidth: 1, globalAlpha: 0.3 });
    pen.beginPath();
    for (const axis of this.axes()) this.stage.segment(along(axis, -AXIS), along(axis, AXIS));
    pen.stroke();
    pen.globalAlpha = 1;
  }

  /** Called after the words, which matter more. */
  labelAxes(): void {
    const { labels, host } = this.stage;
    const colour = host.palette.muted;
    for (const axis of this.axes()) {
      labels.place(AXES[axis], ...this.stage.project(along(axis, AXIS)), {
        colour,
        font: `italic 18px ${SERIF}`,
      });
      const every = Math.min(12, 3 * this.spacing);
      for (let at = -12; at <= 12; at += every) {
        const style = { colour, font: `9px ${MONO}`, alpha: 0.75, gap: 0 };
        if (at) labels.place(fixed(at, at % 1 ? 1 : 0), ...this.stage.project(along(axis, at)), style);
      }
    }
  }

  /** It fades outward as in the shader, here by drawing the lines again within ever smaller balls. */
  private drawGridAsVectors(): boolean {
    const [{ pen, host }, ends] = [this.stage, this.grid.geometry.attributes.position];
    Object.assign(pen, { strokeStyle: host.palette.line, lineWidth: 0.6, globalAlpha: 0.25 });
    for (let radius = REACH - 4; radius > 8; radius -= 2.5) {
      pen.beginPath();
      for (let at = 0; at < ends.count; at += 2) {
        const [from, to] = [at, at + 1].map((end) => new Vector3().fromBufferAttribute(ends, end));
        const middle = from.clone().lerp(to, 0.5);
        const share = Math.sqrt(radius ** 2 - middle.lengthSq()) / REACH;
        if (share)
          this.stage.segment(middle.clone().lerp(from, share).toArray(), middle.lerp(to, share).toArray());
      }
      pen.stroke();
    }
    return true;
  }

  private axes(): number[] {
    return [0, 1, 2].filter((axis) => this.settings.has(AXES[axis]));
  }
}
