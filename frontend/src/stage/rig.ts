// The camera. One pose serves orbit and flight: orbiting turns about the target, looking turns about the eye.
import { Euler, MathUtils, OrthographicCamera, PerspectiveCamera, Vector3 } from "three";
import { clamp, reducedMotion } from "../host/dom";

export type Lens = "perspective" | "parallel" | "two-point";

export interface Pose {
  x: number;
  y: number;
  z: number;
  yaw: number;
  pitch: number;
  distance: number;
}

const FIELDS = ["x", "y", "z", "yaw", "pitch", "distance"] as const;
const STEEPEST = Math.PI / 2 - 0.05;
const STEEPEST_SHEAR = 1.05; // two-point perspective cannot look straight down
const FACING = { yaw: 0, pitch: 0 };
const EASING = 6; // per second

export class Rig {
  lens: Lens = "perspective";
  fov = 42;
  /** Looking straight at the XY plane: dragging pans instead of turning. */
  flat = false;
  /** The nearest and farthest that zooming goes. */
  reach = [0.3, 400];
  readonly pose: Pose;
  readonly eye = new Vector3();
  private goal?: Pose;
  private readonly perspective = new PerspectiveCamera();
  private readonly parallel = new OrthographicCamera();

  constructor(public home: Pose) {
    this.pose = { ...home };
  }

  get camera(): PerspectiveCamera | OrthographicCamera {
    return this.lens === "parallel" ? this.parallel : this.perspective;
  }

  /** Half the height of what is seen at the target, in world units. */
  get halfHeight(): number {
    return this.pose.distance * Math.tan(MathUtils.degToRad(this.fov / 2));
  }

  /** The pose as text for a URL; null at home. */
  get saved(): string | null {
    const write = (pose: Pose) => FIELDS.map((field) => Number(pose[field].toFixed(3))).join("_");
    const text = write(this.goal ?? this.pose);
    return text === write(this.home) ? null : text;
  }

  parse(text = ""): Pose | undefined {
    const numbers = text.split("_").map(Number);
    if (numbers.length !== FIELDS.length || !numbers.every(Number.isFinite)) return undefined;
    const [x, y, z, yaw, pitch, distance] = numbers;
    return { x, y, z, yaw, pitch, distance: clamp(distance, 0.05, 400) };
  }

  flatten(): void {
    this.flat = true;
    Object.assign(this.pose, FACING);
  }

  glide(to: Partial<Pose>): void {
    this.goal = { ...(this.goal ?? this.pose), ...to, ...(this.flat && FACING) };
    this.pose.yaw += 2 * Math.PI * Math.round((this.goal.yaw - this.pose.yaw) / (2 * Math.PI)); // the short way
  }

  orbit(yaw: number, pitch: number): void {
    this.goal = undefined;
    this.pose.yaw += yaw;
    this.pose.pitch = clamp(this.pose.pitch + pitch, -STEEPEST, STEEPEST);
  }

  look(yaw: number, pitch: number): void {
    const before = this.backward();
    this.orbit(yaw, pitch);
    this.move(before.sub(this.backward()).multiplyScalar(this.pose.distance));
  }

  /** Move along the camera's own axes: right, up and back. */
  slide(right: number, up: number, back = 0): void {
    this.move(new Vector3(right, up, back).applyEuler(new Euler(this.pose.pitch, this.pose.yaw, 0, "YXZ")));
  }

  /** Move level with the ground, whatever the pitch. */
  walk(right: number, up: number, forward: number): void {
    this.move(new Vector3(right, up, -forward).applyEuler(new Euler(0, this.pose.yaw, 0)));
  }

  zoom(factor: number): void {
    this.goal = undefined;
    this.pose.distance = clamp(this.pose.distance * factor, this.reach[0], this.reach[1]);
  }

  /** Ease toward the goal and place the cameras. True while still moving. */
  advance(seconds: number, aspect: number): boolean {
    const { goal, pose } = this;
    if (goal) {
      const near = FIELDS.every((field) => Math.abs(goal[field] - pose[field]) < 0.003);
      const share = near || reducedMotion() ? 1 : 1 - Math.exp(-EASING * seconds);
      for (const field of FIELDS) pose[field] += (goal[field] - pose[field]) * share;
      if (share === 1) this.goal = undefined;
    }
    this.place(aspect);
    return this.goal !== undefined;
  }

  private place(aspect: number): void {
    const { x, y, z, yaw, distance } = this.pose;
    const sheared = this.lens === "two-point";
    const pitch = sheared ? clamp(this.pose.pitch, -STEEPEST_SHEAR, STEEPEST_SHEAR) : this.pose.pitch;
    this.eye.set(x, y, z).addScaledVector(this.backward(pitch), distance);
    const top = this.halfHeight / Math.min(1, aspect); // on a tall screen the field of view spans the width
    const [far, fov] = [distance + this.reach[1], 2 * MathUtils.radToDeg(Math.atan(top / distance))];
    Object.assign(this.perspective, { fov, aspect, near: Math.min(0.1, distance / 20), far });
    Object.assign(this.parallel, {
      top,
      bottom: -top,
      right: top * aspect,
      left: -top * aspect,
      near: -far,
      far,
    });
    const { camera } = this;
    camera.position.copy(this.eye);
    camera.rotation.set(sheared ? 0 : pitch, yaw, 0, "YXZ");
    camera.updateProjectionMatrix();
    if (sheared) {
      // The camera stays level, so verticals stay vertical; the frustum shears to keep the target central.
      const matrix = camera.projectionMatrix.elements;
      matrix[0] *= Math.cos(pitch);
      matrix[5] *= Math.cos(pitch);
      matrix[9] = matrix[5] * Math.tan(pitch);
      camera.projectionMatrixInverse.copy(camera.projectionMatrix).invert();
    }
    camera.updateMatrixWorld();
  }

  private backward(pitch = this.pose.pitch): Vector3 {
    return new Vector3(0, 0, 1).applyEuler(new Euler(pitch, this.pose.yaw, 0, "YXZ"));
  }

  private move({ x, y, z }: Vector3): void {
    this.goal = undefined;
    this.pose.x += x;
    this.pose.y += y;
    this.pose.z += z;
  }
}
