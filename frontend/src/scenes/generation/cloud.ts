import { BufferAttribute, BufferGeometry, Points, PointsMaterial, Vector3 } from "three";
import { MOST_VECTORS } from "../../stage/points";
import type { Stage } from "../../stage/stage";

/** The whole vocabulary as translucent dust, so that crowded regions read as darker. */
export class Dust {
  readonly object: Points;
  private coords?: Float32Array;

  constructor(stage: Stage, opacity: number) {
    const color = stage.host.palette.muted;
    const look = { color, opacity, size: 1.5, sizeAttenuation: false, transparent: true, depthWrite: false };
    const material = new PointsMaterial(look);
    this.object = new Points(new BufferGeometry(), material);
    this.object.frustumCulled = false;
    this.object.onBeforeRender = () => {
      material.size = look.size * stage.ratio;
    };
    stage.scene.add(this.object);
    stage.vectors.set(this.object, () => {
      const { count = 0, array = [] } = this.object.geometry.attributes.position ?? {};
      if (count > MOST_VECTORS) return false;
      Object.assign(stage.pen, { fillStyle: color, globalAlpha: opacity });
      for (let at = 0; at < 3 * count; at += 3) {
        const [x, y] = stage.project(this.object.localToWorld(new Vector3().fromArray(array, at)).toArray());
        if (x) stage.pen.fillRect(x - look.size / 2, y - look.size / 2, look.size, look.size);
      }
      return true;
    });
  }

  /** `size` numbers a token. */
  set(coords: Float32Array, size: 2 | 3): void {
    if (coords === this.coords) return;
    this.coords = coords;
    const positions = new Float32Array((coords.length / size) * 3);
    for (let i = 0; i < coords.length; i++) positions[3 * Math.floor(i / size) + (i % size)] = coords[i];
    this.object.geometry.dispose();
    this.object.geometry = new BufferGeometry().setAttribute("position", new BufferAttribute(positions, 3));
  }
}
