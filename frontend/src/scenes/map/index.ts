// Manifold for a 2D layout.
import type { Host, Scene } from "../../host/host";
import type { ManifoldData } from "../../python";
import { Manifold } from "../manifold";

export { css } from "../manifold";
export const create = (host: Host): Scene<ManifoldData> => new Manifold(host, true);
