// Where the camera stands, so that the likeliest peaks are in the frame, in profile and apart, however high they grow.
import { Euler, MathUtils, type Vector3 } from "three";
import type { Pose } from "../../stage/rig";

export interface Peak {
  direction: Vector3;
  /** The radius that its tip may reach, and how much it matters. */
  radius: number;
  weight: number;
}

const EDGE = 0.8; // of the frame, beyond which a name would have no room
const [YAWS, PITCHES] = [48, 19];

/** The best of a grid of poses. `peaks` begin with the likeliest; `aspect` is the stage's width over its height. */
export function framing(
  peaks: Peak[],
  distance: number,
  fov: number,
  aspect: number,
): Pick<Pose, "yaw" | "pitch"> {
  const focal = 1 / Math.tan(MathUtils.degToRad(fov / 2));
  const [wide, high] = [Math.max(1, aspect), Math.max(1, 1 / aspect)];
  let best = { yaw: 0, pitch: 0, score: -Infinity };
  for (let step = 0; step < YAWS * PITCHES; step++) {
    const yaw = (2 * Math.PI * (step % YAWS)) / YAWS;
    const pitch = 2.7 * (Math.floor(step / YAWS) / (PITCHES - 1) - 0.5);
    const toView = new Euler(-pitch, -yaw, 0, "XYZ");
    const seen = peaks.map(({ direction }) => direction.clone().applyEuler(toView));
    let score = 0;
    for (const [rank, { x, y, z }] of seen.entries()) {
      const { radius, weight } = peaks[rank];
      const scale = (focal * radius) / (distance - radius * z);
      const framed = Math.abs(x) * scale < EDGE * wide && Math.abs(y) * scale < EDGE * high;
      const apart = Math.min(
        0.25,
        ...seen.slice(0, rank).map((other) => Math.hypot(other.x - x, other.y - y)),
      );
      // A peak counts if it faces the viewer; more in profile, clear of the likelier ones, and up to the right.
      if (framed && z > -0.1) score += weight * (1 + 0.6 * Math.hypot(x, y) + 2 * apart + 0.1 * (x + y));
    }
    if (score > best.score) best = { yaw, pitch, score };
  }
  return { yaw: best.yaw, pitch: best.pitch };
}
