import type { CustomTableLayout, StyleDictionary } from "pdfmake/interfaces";

/** The console's light colours. Violet is for text that code did not write, and for nothing else. */
export const COLOUR = {
  ink: "#1a2230",
  soft: "#525e70",
  line: "#d5dae2",
  well: "#f1f3f6",
  accent: "#14634f",
  model: "#5b36a8",
  modelWash: "#f8f5ff",
} as const;

export const PAGE_MARGIN = 56;
/** A4, in points, less the margins. */
export const TEXT_WIDTH = 595 - 2 * PAGE_MARGIN;
export const CELL_PADDING = 5;
export const BLOCK_PADDING = 10;

export const STYLES: StyleDictionary = {
  h1: { fontSize: 22, bold: true, lineHeight: 1.1, margin: [0, 0, 0, 12] },
  h2: { fontSize: 13.5, bold: true, color: COLOUR.accent, margin: [0, 14, 0, 4] },
  minorHeading: { bold: true, margin: [0, 4, 0, 4] },
  block: { margin: [0, 0, 0, 6] },
  verbatim: { fontSize: 9, color: COLOUR.soft, preserveLeadingSpaces: true, margin: [0, 0, 0, 6] },
  table: { fontSize: 8.5, lineHeight: 1.1, margin: [0, 2, 0, 10] },
  small: { fontSize: 7.5, color: COLOUR.soft },
};

export const RULED: CustomTableLayout = {
  hLineWidth: () => 0.5,
  vLineWidth: () => 0,
  hLineColor: () => COLOUR.line,
  paddingLeft: () => CELL_PADDING,
  paddingRight: () => CELL_PADDING,
  paddingTop: () => 4,
  paddingBottom: () => 3,
};

export const MODEL_BLOCK: CustomTableLayout = {
  hLineWidth: () => 0,
  vLineWidth: (index) => (index === 0 ? 2 : 0),
  vLineColor: () => COLOUR.model,
  fillColor: () => COLOUR.modelWash,
  paddingLeft: () => BLOCK_PADDING,
  paddingRight: () => BLOCK_PADDING,
  paddingTop: (row) => (row === 0 ? 6 : 2),
  paddingBottom: () => 1,
};
