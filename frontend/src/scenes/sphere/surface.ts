// The sphere's mesh. Its heights are mixed from the arrays of SphereFrames in generation/sphere.py.
import {
  BufferAttribute,
  Color,
  MathUtils,
  Mesh,
  MeshStandardMaterial,
  SphereGeometry,
  SRGBColorSpace,
  Vector3,
} from "three";
import { clamp } from "../../host/dom";
import type { Host } from "../../host/host";
import { ramp } from "../../host/palette";
import { MERIDIANS, RINGS, type SphereFrames } from "../../python";
import type { Stage } from "../../stage/stage";
import { type Candidate, remainder } from "../generation/data";

const CELLS = RINGS * MERIDIANS;
const SHADES = 256;
/** A line at every 0.04 of height, as on a relief map, and a glow that grows with height and toward the rim. */
const CONTOURS = `
  float level = height * 25.0;
  float line = 1.0 - smoothstep(0.0, 1.2 * fwidth(level), abs(fract(level + 0.5) - 0.5));
  line *= step(0.5, level) * (1.0 - smoothstep(0.25, 0.6, fwidth(level)));
  float rim = pow(1.0 - abs(dot(normalize(vViewPosition), normal)), 3.0);
  outgoingLight += diffuseColor.rgb * (0.12 + 0.45 * height) + rim * vec3(0.16, 0.24, 0.5);
  outgoingLight = mix(outgoingLight, vec3(dot(diffuseColor.rgb, vec3(0.33)) > 0.3 ? 0.1 : 0.8), 0.28 * line);`;

export const heightColours = ({ dark, palette }: Host) => [
  dark ? "#2c46a8" : "#c5dcf5",
  ...palette.sequential,
];

export class Surface {
  /** [CELLS, 3] unit vectors. */
  readonly globe = new Float32Array(3 * CELLS);
  /** With one more meridian, which closes the seam. */
  private readonly geometry = new SphereGeometry(1, MERIDIANS, RINGS - 1, Math.PI / 2);
  private readonly shades: Color[];
  private bumps = new Map<number, Float32Array>();
  private profile?: Float32Array;
  private positions: Float32Array = this.globe;

  constructor(stage: Stage) {
    const { position } = this.geometry.attributes;
    for (let at = 0; at < position.count; at++) {
      this.globe.set([position.getX(at), position.getY(at), position.getZ(at)], 3 * cellOf(at));
    }
    this.geometry.setAttribute("color", new BufferAttribute(new Float32Array(3 * position.count), 3));
    const colour = ramp(heightColours(stage.host));
    this.shades = Array.from({ length: SHADES }, (_, i) =>
      new Color().setRGB(...colour(i / (SHADES - 1)), SRGBColorSpace),
    );
    const material = new MeshStandardMaterial({ vertexColors: true, roughness: 0.32 });
    material.onBeforeCompile = (shader) => {
      shader.vertexShader = `varying float height;\n${shader.vertexShader}`.replace(
        "#include <begin_vertex>",
        "$& \nheight = length(position) - 1.0;",
      );
      shader.fragmentShader = `varying float height;\n${shader.fragmentShader}`.replace(
        "#include <opaque_fragment>",
        `${CONTOURS}\n$&`,
      );
    };
    const mesh = new Mesh(this.geometry, material);
    mesh.frustumCulled = false;
    stage.scene.add(mesh);
  }

  /** Vertices for these peaks' probabilities: [CELLS, 3]. */
  shape(
    sphere: SphereFrames,
    step: number,
    peaks: Candidate[],
    temperature: number,
    exaggeration: number,
  ): Float32Array {
    const heights = this.tail(sphere, step, temperature, remainder(peaks, "q"));
    for (const [rank, { q }] of peaks.entries()) {
      if (q < 1e-6) continue;
      const bump = this.bump(sphere.profile, sphere.cells[step * peaks.length + rank]);
      for (let cell = 0; cell < CELLS; cell++) heights[cell] += q * bump[cell];
    }
    const radii = heights.map((height) => 1 + height ** (1 / exaggeration));
    return this.globe.map((value, at) => value * radii[Math.floor(at / 3)]);
  }

  /** Python's list of vertices has each pole once; the grid repeats it all round. */
  static fromDistinct(vertices: Float32Array): Float32Array {
    const last = vertices.length / 3 - 1;
    return new Float32Array(3 * CELLS).map(
      (_, at) => vertices[3 * clamp(Math.floor(at / 3) - MERIDIANS + 1, 0, last) + (at % 3)],
    );
  }

  set(positions: Float32Array): void {
    this.positions = positions;
    const { position, color, normal } = this.geometry.attributes;
    for (let at = 0; at < position.count; at++) {
      const from = 3 * cellOf(at);
      const [x, y, z] = [positions[from], positions[from + 1], positions[from + 2]];
      const { r, g, b } =
        this.shades[Math.round(clamp(Math.sqrt(x * x + y * y + z * z) - 1, 0, 1) * (SHADES - 1))];
      position.setXYZ(at, x, y, z);
      color.setXYZ(at, r, g, b);
    }
    this.geometry.computeVertexNormals();
    for (let ring = 0; ring < RINGS; ring++) {
      const first = ring * (MERIDIANS + 1);
      const joined =
        ring % (RINGS - 1)
          ? [first, first + MERIDIANS]
          : Array.from({ length: MERIDIANS + 1 }, (_, i) => first + i);
      const { x, y, z } = joined
        .reduce((sum, at) => sum.add(new Vector3().fromBufferAttribute(normal, at)), new Vector3())
        .normalize();
      for (const at of joined) normal.setXYZ(at, x, y, z);
    }
    position.needsUpdate = color.needsUpdate = true;
  }

  at(cell: number): Vector3 {
    return new Vector3().fromArray(this.positions, 3 * cell);
  }

  /** The surface's radius in a direction, between its four nearest vertices. */
  radius({ x, y, z }: Vector3): number {
    const down = (Math.acos(clamp(y, -0.999999, 1)) / Math.PI) * (RINGS - 1);
    const around = (Math.atan2(x, z) / (2 * Math.PI) + 1) * MERIDIANS;
    const at = (ring: number, meridian: number) =>
      this.at(ring * MERIDIANS + (meridian % MERIDIANS)).length();
    const [ring, meridian] = [Math.floor(down), Math.floor(around)];
    const along = (line: number) => MathUtils.lerp(at(line, meridian), at(line, meridian + 1), around % 1);
    return MathUtils.lerp(along(ring), along(ring + 1), down % 1);
  }

  private tail(
    { tail_temperatures: stops, tails, tail_scales }: SphereFrames,
    step: number,
    temperature: number,
    mass: number,
  ) {
    const above = Math.max(
      1,
      stops.findIndex((stop) => stop >= temperature),
    );
    const share = clamp((temperature - stops[above - 1]) / (stops[above] - stops[above - 1]), 0, 1);
    const heights = new Float32Array(CELLS);
    for (const [stop, weight] of [
      [above - 1, 1 - share],
      [above, share],
    ]) {
      const row = step * stops.length + stop;
      const scale = (mass * weight * tail_scales[row]) / 255 ** 2;
      for (let cell = 0; cell < CELLS; cell++) heights[cell] += scale * tails[row * CELLS + cell] ** 2;
    }
    return heights;
  }

  /** The profile, turned about one cell. */
  private bump(profile: Float32Array, centre: number): Float32Array {
    if (profile !== this.profile || this.bumps.size > 400) this.bumps = new Map();
    this.profile = profile;
    let bump = this.bumps.get(centre);
    if (bump) return bump;
    const { globe } = this;
    const [x, y, z] = globe.subarray(3 * centre);
    bump = new Float32Array(CELLS);
    for (let cell = 0, at = 0; cell < CELLS; cell++, at += 3) {
      const chord = Math.sqrt((globe[at] - x) ** 2 + (globe[at + 1] - y) ** 2 + (globe[at + 2] - z) ** 2);
      const place = (Math.asin(Math.min(chord / 2, 0.9999999)) / (Math.PI / 2)) * (profile.length - 1);
      const below = Math.floor(place);
      bump[cell] = profile[below] + (profile[below + 1] - profile[below]) * (place - below);
    }
    this.bumps.set(centre, bump);
    return bump;
  }
}

const cellOf = (vertex: number) =>
  Math.floor(vertex / (MERIDIANS + 1)) * MERIDIANS + ((vertex % (MERIDIANS + 1)) % MERIDIANS);
