// Written by generate.py from ensy_core, where the comments are. Do not edit.
export type Floats = Float32Array;
export type Ints = Int8Array | Uint8Array | Uint16Array | Int32Array | Uint32Array;

export const ENDED = -1;
export const EXAGGERATION = 2.0;
export const EXAGGERATIONS = [1.0, 4.0];
export const DEEPEST = 32;
export const MOST_GROWN = 100;
export const MERIDIANS = 180;
export const MOST_ROWS = 40;
export const RUNG_UNIT = 8191;
export const OTHER = -2;
export const PAGE = 30;
export const RINGS = 91;
export const SELECTING = ["like", "contains", "where", "topic", "lasso"];
export const SLIDERS = {"temperature": [1.0, 0.0, 2.0, 0.05], "top_k": [0, 0, 200, 1], "top_p": [1.0, 0.0, 1.0, 0.01], "min_p": [0.0, 0.0, 1.0, 0.01]};
export const SKETCH = 32;
export const STRENGTH = 0.4;
export const STRENGTHS = [-0.8, 0.8, 0.1];
export const WEIGHT_UNIT = 65535;
export const TABLE_K = 10;

export interface ClassColumn {
  name: string;
  conditions: string[];
  values: string[];
  codes: Ints;
  ranges: number;
  rest: number;
}

export interface Counts {
  kept: Ints;
  balance: Ints;
}

export interface Detail extends Counts {
  caption: string;
  first: number;
  coords: Floats;
  tokenIds: Ints | null;
  original: NeighbourRanks;
  layout: NeighbourRanks;
}

export interface NeighbourRanks {
  indices: Ints;
  other_ranks: Ints;
  cosines: Floats;
}

export interface AddedPoint extends Detail {
  typed: string;
}

export interface Region {
  point: number;
  name: string;
  size: number;
  held: number | null;
  verdict: "holds" | "loose" | "torn" | "mixed" | "unscored";
  sentence: string;
}

export interface Scored extends Counts {
  caption: string;
  labels: string[];
  prose: boolean;
  column: ClassColumn | null;
  positions: Floats;
  ks: number[];
  curves: Record<string, number[]>;
  rows: Ints | null;
  margins: Record<string, number>[] | null;
  silhouette: number | null;
  detail: Detail | null;
  regions: Region[][];
  regionCodes: Ints | null;
  usualLayer: "region" | "category";
  sentences: string[] | null;
  elsewhere: Record<string, string>;
  added: AddedPoint[];
}

export interface ShownRow {
  row: number;
  label: string;
  cells: [string, string][];
}

export interface Selected {
  asked: Record<string, string>;
  lit: Ints;
  count: number;
  words: string[];
  values: Standout[];
  first: number;
  rows: ShownRow[];
  cosines: Floats | null;
}

export interface Standout {
  column: string;
  value: string;
  inside: number;
  outside: number;
}

export interface Parcel {
  caption: string;
  detail: Detail | null;
  rows: ShownRow[];
  selected: Selected | null;
}

export interface Filterable {
  name: string;
  values: string[];
}

export interface Selectable {
  columns: Filterable[];
  byMeaning: boolean;
}

export interface ManifoldData {
  frames: Scored[];
  layers: number | null;
  addable: boolean;
  selectable: Selectable | null;
  selected: Selected | null;
}

export interface InspectorData extends Scored {
  point: number;
  flat: boolean;
}

export interface CellResult {
  positions: Floats;
  codes: Ints | null;
  curves: Record<string, number[]>;
  silhouette: number | null;
  best: Record<string, boolean[]>;
}

export interface GridCell {
  name: string;
  model: string;
  engine: string;
  message: string;
  result: CellResult | null;
}

export interface GridEngine {
  title: string;
  apart: boolean;
}

export interface GridModel {
  name: string;
  title: string;
  about: string;
  failure: string | null;
}

export interface GridData {
  ks: number[];
  engines: GridEngine[];
  models: GridModel[];
  cells: GridCell[];
  scales: Record<string, number[]>;
  verdicts: string[];
  link: Record<string, string[]>;
}

export interface Compared {
  found: Contrast;
  about: string;
  view: Record<string, number>;
}

export interface Contrast {
  changes: Change[];
  distance: number;
  divergence: number | null;
  along: Moment[];
  notes: string[];
}

export interface Change {
  where: string;
  token: string;
  first: number;
  second: number;
  arrow: [number, number] | null;
}

export interface Moment {
  token: string;
  first: number;
  second: number;
  distance: number;
  divergence: number | null;
}

export interface Steered {
  strength: number | null;
  names: string[];
  cost: SteeringCost | null;
}

export interface SteeringCost extends Passage {
  texts: SteeredText[];
}

export interface Passage {
  model: string;
  text: string;
  prompt_ids: Ints;
  response_ids: Ints;
  labels: Record<number, string>;
  notes: string[];
  dtype: string;
}

export interface SteeredText {
  steering: string;
  text: string;
  divergence: number;
  perplexity: number;
}

export interface Sides<R> {
  name: string;
  titles: string[];
  results: R[];
  contrast: Compared | null;
  fixed: number[] | null;
  steered: Steered | null;
}

export interface FieldData extends Sides<FieldFrames> {
  coords: Floats[];
  regions: TokenRegion[][];
}

export interface FieldFrames extends Grid {
  frames: Frame[];
  along: TopLogits | null;
  response_gaps: Floats;
}

export interface Grid extends Passage {
  grid: number;
  projection: string;
  layers: number;
  vertices: Floats;
  source_ids: Ints;
}

export interface Frame {
  step: number;
  layer: number;
  forecast: TopLogits;
  attractors: [number, number][];
}

export interface TopLogits extends Ladder {
  ids: Ints;
  named: number;
  penalised: Ladder | null;
}

export interface Ladder {
  gaps: Floats;
  rungs: Ints;
  sizes: Ints;
}

export interface TokenRegion {
  place: number[];
  examples: string[];
}

export interface SankeyData extends Sides<Swarm> {
}

export interface Swarm extends Passage {
  particles: number;
  steps: number;
  temperature: number;
  sampler: Sampler;
  tokens: Ints;
  chances: Floats;
  sampling: Floats;
  texts: string[];
  columns: Column[];
  continuations: Continuation[][];
  response_probabilities: Floats;
}

export interface Sampler {
  temperature: number;
  top_k: number;
  top_p: number;
  min_p: number;
  repetition_penalty: number;
}

export interface Column {
  living: number;
  bands: Band[];
  rows: Ints;
}

export interface Band {
  token: number;
  count: number;
  probability: number;
  path: string;
  path_count: number;
  follows: [number, number][];
}

export interface Continuation {
  text: string;
  count: number;
  probability: number;
}

export interface TreeData extends Sides<TextTree> {
}

export interface TextTree extends Passage {
  sampler: Sampler;
  steps: number;
  branches: Branch[];
  best: number[][];
  verdict: string;
  ways: Decoding[];
}

export interface Branch {
  path: number[];
  chance: number;
  probability: number;
  ended: boolean;
}

export interface Decoding {
  method: string;
  text: string;
  tokens: number[];
  bits: number;
}

export interface ReadingData {
  titles: string[];
  results: Surprisal[];
}

export interface Surprisal {
  model: string;
  text: string;
  token_ids: Ints;
  bits: Floats;
  ranks: Ints;
  entropy: Floats;
  alternative_ids: Ints;
  alternatives: Floats;
  words: WordBits[];
  total_bits: number;
  perplexity: number;
  labels: Record<number, string>;
  notes: string[];
}

export interface WordBits {
  word: string;
  bits: number;
  places: number[];
}

export interface Surface {
  vertices: Floats;
  relaxed: boolean;
  sampler: Sampler;
  step: number | null;
  exaggeration: number;
}

export interface SphereData extends Sides<SphereFrames> {
  directions: Floats[];
  regions: TokenRegion[][];
  quality: string;
  surfaces: (Surface | null)[];
  stops: Stop[][];
}

export interface SphereFrames extends Passage {
  layer: number;
  layers: number;
  along: TopLogits;
  response_gaps: Floats;
  cells: Ints;
  onward: TopLogits;
  profile: Floats;
  tail_temperatures: number[];
  tails: Ints;
  tail_scales: Floats;
}

export interface Stop {
  step: number;
  strength: number | null;
  sphere: SphereFrames;
}

export interface LensData extends Sides<Lens> {
}

export interface Lens extends Passage, Cells {
  layers: number;
  first: number;
  position: number;
  target_id: number;
  attention_bits: Floats;
  mlp_bits: Floats;
  attends: boolean;
}

export interface Cells {
  top_ids: Ints;
  top_probabilities: Floats;
  entropy: Floats;
  target_probabilities: Floats;
  target_ranks: Ints;
  curve_ids: Ints;
  curves: Floats;
}

export interface AttentionData extends Sides<Heads> {
  chosen: [number, number][];
  whole: (OneHead | null)[];
}

export interface Heads extends HeadScores {
  sketches: Ints;
}

export interface HeadScores extends Passage {
  blocks: number[];
  previous: Floats;
  first: Floats;
  induction: Floats | null;
  off: [number, number][];
  next_ids: Ints;
  next_plain: Floats;
  next_off: Floats;
}

export interface OneHead extends Passage {
  head: [number, number];
  weights: Ints;
}

export interface TraceData extends Sides<Trace> {
}

export interface Trace extends Passage {
  other_ids: Ints;
  sources: Ints;
  patch: "states" | "heads" | "mlps";
  layers: number;
  target_id: number;
  foil_id: number;
  prompt_difference: number;
  other_difference: number;
  logit_differences: Floats;
  pending: number;
}

export interface OmissionsData extends Sides<Omissions> {
}

export interface Omissions extends Passage {
  target_id: number;
  probability: number;
  positions: Ints;
  probabilities: Floats;
  likeliest_ids: Ints;
}

export interface WithTrail<R> {
  result: R;
  trail: string[];
}

export interface FeaturesData extends WithTrail<FeatureReading> {
  figures: string;
}

export interface FeatureReading {
  report: SaeReport;
  bundles: FeatureBundle[];
  similarity: number | null;
  notes: string[];
}

export interface SaeReport {
  model: string;
  sae: string;
  layer: number | null;
  words: number;
  features: number | null;
  active: number;
  unexplained: number | null;
  dead: number | null;
  unexplained_in_text: number | null;
  training: string | null;
  steers: string | null;
}

export interface FeatureBundle {
  text: string;
  pieces: string[];
  features: Feature[];
  similar: Similar[];
  unexplained: number | null;
}

export interface Feature {
  index: number;
  activation: number;
  idf: number;
  fires_on: number;
  generic: boolean;
  top_words: string[];
  top_activations: number[];
  explanation: string | null;
  url: string | null;
  by_token: number[];
  promotes: string[];
  direction: string;
}

export interface Similar {
  word: string;
  score: number;
  shared: number[];
}

export interface FramedData {
  link: string;
  title: string;
}

export interface Reply {
  words: string[];
  history: Closeness | Standings | null;
  message: string;
}

export interface Closeness {
  cosines: number[];
  typical: number[];
}

export interface Standings {
  rankings: [string, number][][];
  ranks: Record<string, (number | null)[]>;
}

export interface Word2VecData {
  title: string;
  engine: "tsne" | "pca";
  epochs: number[];
  training: boolean;
  report: TrainingReport | null;
  atlas: Atlas | null;
  answers: Record<"neighbors" | "similarity" | "analogy", Reply> | null;
}

export interface TrainingReport {
  corpus: string;
  settings: Settings;
  words_read: number;
  distinct_read: number;
  words: number;
  vocabulary: number;
  odds: WordOdds[];
  example: TrainingPair;
  notes: string[];
  wordsim: RankCorrelation[];
  losses: number[];
  survivors: number[];
  pairs: number[];
}

export interface Settings {
  dimensions: number;
  window: number;
  negatives: number;
  epochs: number;
  min_count: number;
  subsample: number | null;
  learning_rate: number;
  seed: number;
}

export interface WordOdds {
  word: string;
  count: number;
  kept: number;
  share: number;
  noise: number;
}

export interface TrainingPair {
  passage: [string, string][];
  centre: string;
  targets: string[];
  beliefs: number[][];
}

export interface RankCorrelation {
  spearman: number | null;
  pairs: number;
  total: number;
}

export interface Atlas {
  words: string[];
  vocabulary: number;
  epochs: number[];
  coords: Floats;
  trust: number[];
  trust_k: number;
  clusters: Ints;
  cluster_words: string[][];
  notes: string[];
}

export interface Wander extends Placed {
  salient: number[];
  cosines: Floats;
  angles: Floats;
  groups: Ints;
  directions: Direction[];
  along: Floats;
}

export interface Placed {
  space: About;
  labels: string[];
  axes: FittedAxis[];
  positions: Floats;
  notes: string[];
}

export interface About {
  name: string;
  words: number;
  dimensions: number;
  scores: Record<string, RankCorrelation>;
  notes: string[];
}

export interface FittedAxis {
  name: string;
  high: string;
  low: string;
  pairs: [string, string][];
  absent: string[];
  agreement: number | null;
  weak: boolean;
}

export interface Direction {
  high: string[];
  low: string[];
  share: number;
  resembles: string | null;
  cosine: number | null;
}

export interface Pair extends Placed {
  cosine: number;
  salient: number[];
  cosines: Floats;
  near: Ints;
}

export interface Analogy {
  space: About;
  inputs: string[];
  answers: [string, number][];
  hidden: [string, number][];
  plane: Floats;
  notes: string[];
}
