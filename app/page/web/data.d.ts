// What the program gives a page. All words and colours are made there.

/** First row, first column, end row, end column. */
type Box = [number, number, number, number];
type Spot = [row: number, column: number];
/** As viz::Emphasis. */
type Emphasis = number;

interface Palette {
  shades: number[];
  named: Record<"paper" | "panel" | "rule" | "ink" | "quiet" | "accent" | "alarm" | "caution", number>;
}

/** Shades row by row, each the worst of `grain` spots. */
interface Patch {
  box: Box;
  grain: Spot;
  columns: number;
  /** A length and a shade in turn. */
  runs: number[];
  pixels?: (number | null)[];
}

/** Indices into Launch.tips and Launch.histories, and the number that the spot shows. */
type Told = [tip: number | null, label: string, history: number | null];

interface Layer {
  name: string;
  subtitle: string;
  main: boolean;
  fold: number;
  rowNames: string[];
  columnNames: string[];
  whole: Patch;
  /** The spots that `spots` tells of, row by row. */
  window: Patch;
  spots: (Told | null)[];
  worst?: Spot;
  edges: Box[];
  spacing: number;
  frames: Box[];
  slices: [name: string, row: number, column: number][];
}

interface LegendEntry {
  text: string;
  low: string;
  high: string;
  shade: number;
  shades: number;
  border: boolean;
}

interface Scene {
  title: string;
  question: string;
  axes: string;
  stretches: boolean;
  legend: LegendEntry[];
  layers: (Layer | null)[];
}

type Mark = [layer: number, emphasis: Emphasis, boxes: Box[]];

interface CellHistory {
  text: string;
  /** By scene. */
  marks: Mark[][];
  meanings: [Emphasis, string][];
}

interface Launch {
  title: string;
  scenes: Scene[];
  first: number;
  /** A title, and then names and values in turn. */
  tips: string[][];
  histories: (CellHistory | null)[];
  selected?: number;
}

interface Status {
  tone: "neutral" | "good" | "bad" | "broken" | "unchecked";
  headline: string;
  detail: string;
}

interface Item {
  kind: "cause" | "finding";
  title: string;
  text: string;
  diff: string;
  places: [source: number, line: number][];
}

interface CheckReport {
  status: Status;
  calls: string[];
  items: Item[];
  notes: string[];
  sources: { name: string; text: string }[];
}

interface Question {
  text: string;
  choices: string[];
  right: number;
  answer: string;
}

interface Step {
  title: string;
  text: string;
  aside?: string;
  question?: Question;
  report: CheckReport;
  launches: Launch[];
}

interface Link {
  file: string;
  title: string;
  group: string;
  status: Status;
}

interface Page {
  title: string;
  text: string;
  error?: string;
  links: Link[];
  steps: Step[];
  light: Palette;
  dark: Palette;
}
