// Any number of points in one draw call, each with its own colour, size and shape.

import { BufferAttribute, BufferGeometry, Points, ShaderMaterial, Vector2 } from "three";
import { clamp } from "../host/dom";
import { css, mix, type Rgb, rgb } from "../host/palette";
import { ScreenPoints } from "./screen";
import type { Stage } from "./stage";

/** In a still picture, a cloud of more points than this is an image. */
export const MOST_VECTORS = 20_000;
// biome-ignore format: a shape a line
const CORNERS = [
  [],
  [[0, -1], [1, 0], [0, 1], [-1, 0]],
  [[-0.74, -0.74], [0.74, -0.74], [0.74, 0.74], [-0.74, 0.74]],
  [[0, -1], [1, 0.7], [-1, 0.7]],
];

const vertexShader = /* glsl */ `
  attribute vec3 tint;
  attribute float size, shape;
  uniform float pixels, focus, perspective;
  uniform vec2 mist;
  varying vec3 vTint;
  varying float vShape, vSize, vMist;
  void main() {
    vec4 seen = modelViewMatrix * vec4(position, 1.0);
    float nearness = mix(1.0, clamp(pow(focus / max(-seen.z, 0.01), 0.75), 0.45, 2.6), perspective);
    gl_PointSize = vSize = size * pixels * nearness;
    gl_Position = size > 0.0 ? projectionMatrix * seen : vec4(2.0, 2.0, 2.0, 1.0);
    float depth = max(-seen.z - mist.x, 0.0) * mist.y;
    vMist = 0.72 * (1.0 - exp(-depth * depth));
    vTint = tint;
    vShape = shape;
  }`;

const fragmentShader = /* glsl */ `
  uniform vec3 background;
  varying vec3 vTint;
  varying float vShape, vSize, vMist;
  void main() {
    vec2 p = gl_PointCoord * 2.0 - 1.0;
    float edge = vShape < 0.5 ? length(p) / 0.84
      : vShape < 1.5 ? abs(p.x) + abs(p.y)
      : vShape < 2.5 ? max(abs(p.x), abs(p.y)) / 0.74
      : max(1.7 * abs(p.x) - p.y, p.y / 0.7);
    float alpha = clamp((1.0 - edge) * vSize * 0.42 + 0.5, 0.0, 1.0);
    if (alpha < 0.12) discard;
    float light = smoothstep(1.2, 0.0, length(p + vec2(0.35, 0.4)));
    gl_FragColor = vec4(mix(mix(vTint * 0.92, mix(vTint, vec3(1.0), 0.22), light), background, vMist), alpha);
  }`;

export class PointCloud {
  /** sRGB from 0 to 1, three a point. After writing to these three arrays, call `repaint`. */
  tints = new Float32Array();
  /** Diameters in CSS pixels; 0 hides a point. */
  sizes = new Float32Array();
  /** 0 disc, 1 diamond, 2 square, 3 triangle. */
  shapes = new Float32Array();
  readonly uniforms = {
    pixels: { value: 1 },
    /** The depth at which a point has its stated size. */
    focus: { value: 1 },
    perspective: { value: 1 },
    /** Fog: the depth where it starts, and its density. */
    mist: { value: new Vector2() },
    background: { value: [0, 0, 0] },
  };
  readonly object: Points;

  constructor(private readonly stage: Stage) {
    this.uniforms.background.value = rgb(stage.host.palette.background);
    this.uniforms.focus.value = stage.rig.home.distance;
    const material = new ShaderMaterial({ vertexShader, fragmentShader, uniforms: this.uniforms });
    material.transparent = true;
    this.object = new Points(new BufferGeometry(), material);
    this.object.frustumCulled = false;
    this.object.onBeforeRender = () => {
      this.uniforms.pixels.value = stage.ratio;
      this.uniforms.perspective.value = Number(stage.rig.lens !== "parallel");
    };
    stage.scene.add(this.object);
    stage.vectors.set(this.object, () => this.drawAsVectors());
  }

  /** Three numbers a point. Another count of points resets colours, sizes and shapes to zero. */
  setPositions(positions: Float32Array): void {
    const count = positions.length / 3;
    if (!this.object.geometry.hasAttribute("position") || count !== this.sizes.length) {
      this.tints = new Float32Array(3 * count);
      this.sizes = new Float32Array(count);
      this.shapes = new Float32Array(count);
      this.object.geometry.dispose();
      this.object.geometry = new BufferGeometry()
        .setAttribute("position", new BufferAttribute(new Float32Array(3 * count), 3))
        .setAttribute("tint", new BufferAttribute(this.tints, 3))
        .setAttribute("size", new BufferAttribute(this.sizes, 1))
        .setAttribute("shape", new BufferAttribute(this.shapes, 1));
    }
    (this.object.geometry.attributes.position as BufferAttribute).copyArray(positions).needsUpdate = true;
  }

  repaint(): void {
    for (const name of ["tint", "size", "shape"]) this.object.geometry.attributes[name].needsUpdate = true;
    this.stage.invalidate();
  }

  /** The shaders' picture without their highlight, from the back to the front. */
  private drawAsVectors(): boolean {
    const { stage, sizes, uniforms } = this;
    if (sizes.length > MOST_VECTORS) return false;
    const { pen } = stage;
    const screen = new ScreenPoints();
    screen.update(stage, Float32Array.from(this.object.geometry.attributes.position?.array ?? []), sizes);
    for (const point of [...sizes.keys()].sort((a, b) => screen.at(b)[2] - screen.at(a)[2])) {
      const [x, y, depth] = screen.at(point);
      const nearness =
        stage.rig.lens === "parallel" ? 1 : clamp((uniforms.focus.value / depth) ** 0.75, 0.45, 2.6);
      const mist =
        0.72 * (1 - Math.exp(-((Math.max(depth - uniforms.mist.value.x, 0) * uniforms.mist.value.y) ** 2)));
      const [radius, corners] = [(sizes[point] * nearness) / 2, CORNERS[this.shapes[point]]];
      const tint = [...this.tints.subarray(3 * point, 3 * point + 3)] as Rgb;
      pen.fillStyle = css(mix(tint, uniforms.background.value as Rgb, mist));
      pen.beginPath();
      if (!corners.length) pen.arc(x, y, 0.84 * radius, 0, 2 * Math.PI);
      for (const [right, down] of corners) pen.lineTo(x + right * radius, y + down * radius);
      pen.fill();
    }
    return true;
  }
}
