// The recording, as page.rs writes it.

/** A node's number, or the text of any other value. */
type Value = number | string;
/** The name may be empty. */
type Binding = [name: string, value: Value];
/** In bytes of UTF-8. */
type Span = [file: number, start: number, end: number];
type Kind = "thunk" | "evaluating" | "evaluated" | "constructor" | "partial" | "function" | "link";

interface Recording {
  run: Run;
  steps: Step[];
  frames: Frame[];
  stays: Stay[];
}

interface Run {
  level: number;
  cycles: [from: number, to: number];
  goesOn: boolean;
  heap: number;
  output: number[];
  /** The program's own comes first. */
  files: { name: string; text: string; library: boolean }[];
}

interface Step {
  cycle: number;
  sentence: string;
  function: string | null;
  span: Span | null;
  variables: Binding[];
  /** The top of the stack. */
  frame: number | null;
  depth: number;
  printed: number;
  nodes: number;
  collecting: boolean;
  collector: boolean;
}

interface Frame {
  kind: "case" | "apply" | "end";
  saved: Binding[];
  /** Only a case has these three. */
  function?: string;
  span?: Span;
  text?: string;
  update: number | null;
  below: number | null;
}

/** A node, for as long as it is in view. */
interface Stay {
  id: number;
  name: string | null;
  span: Span | null;
  steps: [from: number, to: number];
  cell: [column: number, row: number];
  versions: Version[];
}

interface Version {
  step: number;
  kind: Kind;
  title: string;
  fields: Binding[];
  change: "new" | "overwritten" | "freed" | null;
  garbage: boolean;
}
