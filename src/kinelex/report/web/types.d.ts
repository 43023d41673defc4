// Types of the payloads from report/clips.py and report/snapshot.py.

/** Coordinates [x, y, z]: x right, y down, z away from the viewer. Null for an untracked joint. */
type Point = number[];
type NumberPair = [number, number];
type Ranges = Record<string, NumberPair>;

interface Skeleton {
  form: "hand" | "body" | "points" | "signals" | "picture";
  joints: string[];
  bones: NumberPair[];
  /** All bones, including those covered by a polygon in `plates`. */
  wires: NumberPair[];
  plates: number[][];
  head: number | null;
}

interface Clip extends Skeleton {
  frames: Point[][];
  times: number[];
  size: number;
  solid: boolean;
  trails: number[];
  picture?: string;
  numbers?: number[];
}

/** A fractional frame index, the view rotation in radians, and a 0 to 1 weight per joint. */
interface ViewOptions {
  frameIndex?: number;
  yaw?: number;
  pitch?: number;
  emphasis?: number[];
}

interface Barometers {
  number: number;
  variation: number | null;
  separation: number;
  accuracy: number;
  total: number;
}

interface RankingRow {
  gesture: string;
  class_score: number;
  accuracy: number;
  friendliness: number;
  tested: number;
  false_triggers: number | null;
}

interface ConflictPair {
  first: string;
  second: string;
  conflict: number;
  mixed_up: number;
}

interface AccuracyEstimate {
  accuracy: number;
  interval: NumberPair;
  meaning: string;
  caveat: string | null;
}

interface Overview extends AccuracyEstimate {
  gestures: { name: string; clip: Clip }[];
  takes: number;
  people: number;
  simulated: number;
  method: string;
  ranking: RankingRow[];
  conflicts: number[][];
  confusion: number[][];
  pairs: ConflictPair[];
  ranges: Ranges;
  barometers: Barometers;
}

interface Recommendation extends AccuracyEstimate {
  gestures: string[];
  curve: { k: number; accuracy: number }[];
}

interface ReportData {
  title: string;
  overview: Overview;
  advice: Recommendation | null;
  barometers: Barometers | null;
  target: number | null;
  suspects: Record<string, number>;
}

type Children = import("preact").ComponentChildren;
type PairHandler = (first: string, second: string) => void;
type TemplateValue = ((event: any) => unknown) | Children;
