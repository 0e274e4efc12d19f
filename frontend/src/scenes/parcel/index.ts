// Draws nothing: it carries one word's neighbours to Manifold, whose own payload then need not change.
import type { Scene } from "../../host/host";
import type { Detail } from "../../python";

export const parcel = Object.assign(new EventTarget(), { latest: null as Detail | null });

export const create = (): Scene<Detail | null> => ({
  update(detail) {
    parcel.latest = detail;
    parcel.dispatchEvent(new Event("arrived"));
  },
  dispose() {
    parcel.latest = null;
  },
});
