export interface Failure {
  seq: number;
  reason: string;
}

/** The entries in (after, upTo]. */
export interface SeqRange {
  after: number;
  upTo: number;
}
