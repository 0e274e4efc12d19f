// Draws nothing: it carries what changes with a click to Manifold, whose own payload then need not change.
import type { Scene } from "../../host/host";
import type { Parcel } from "../../python";

export const parcel = Object.assign(new EventTarget(), { latest: null as Parcel | null });

export const create = (): Scene<Parcel> => ({
  update(latest) {
    parcel.latest = latest;
    parcel.dispatchEvent(new Event("arrived"));
  },
  dispose() {
    parcel.latest = null;
  },
});
