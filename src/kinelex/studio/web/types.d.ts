// Types of the studio's API responses and client state. See also report/web/types.d.ts.

interface Choices {
  excluded: string[];
  pinned: string[];
  banned: string[];
  ranges: Ranges;
  sensitivity: number;
}

interface Summary {
  version: number;
  lastChange: string | null;
  lastUndoneChange: string | null;
  undoneTakeCount: number;
  stored: number;
  takes: number;
  simulated: number;
  background: number;
  gestures: { name: string; takes: number }[];
  people: string[];
  inputs: string[];
  layout: string | null;
  choices: Choices;
}

/** The open project, passed to every screen. */
interface Workspace {
  name: string;
  summary: Summary;
  choices: Choices;
  updateChoices(changes: Partial<Choices>): void;
  /** Posts a change with the expected project version. Resolves to true on success. */
  applyChange(endpoint: string, fields?: object): Promise<boolean>;
  undo(): void;
  redo(): void;
  refresh(): Promise<void>;
}

interface Query<Value> {
  value?: Value;
  error?: string;
  isPending: boolean;
  retry(): void;
}

interface Candidate {
  gesture: string;
  change: number;
  collides_with: string | null;
  mixed_up: number;
}

interface BarometerResult {
  barometers?: Barometers;
  reason?: string;
}

interface TakePreview {
  row: number;
  id: number;
  label: string;
  person: string | null;
  clip: Clip;
  emphasis?: number[];
}

interface TakeAlignment {
  sides: TakePreview[];
  path: NumberPair[] | null;
}

interface TakeEntry {
  id: number;
  label: string | null;
  person: string | null;
  name: string | null;
  frames: number;
  duration: number;
  enabled: boolean;
  trim: NumberPair | null;
  events: number;
  suspect: { reason: string; detail: string; suggestion: string | null } | null;
  clip: Clip;
  source?: string;
  simulated?: boolean;
}

interface TakePage {
  total: number;
  first: number;
  page: number;
  takes: TakeEntry[];
}

interface Match {
  label: string | null;
  nearest: string;
  confidence: number;
  reason: string;
  start: number | null;
  end: number | null;
}

interface CapturedFrame {
  time: number;
  frame: Point[];
  hand?: string | null;
  picture?: string;
}

interface TrackingResult extends CapturedFrame {
  matches?: Match[];
  confidences?: Record<string, number>;
  held?: string | null;
}

interface LogEntry {
  key: number;
  timeLabel: string;
  match: Match;
  capturedFrames: CapturedFrame[];
}

interface Notice {
  text: string;
  details?: string[];
  isError?: boolean;
}
