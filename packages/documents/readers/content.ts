import { Refusal } from "#core";
import type { Table } from "../tables/table.ts";

/** What a reader makes of a file. */
export interface Content {
  text: string;
  tables: Table[];
  /** The file has text outside its tables and headings. */
  prose: boolean;
  /** It may hold words in pictures, so having no text does not make it empty. */
  pictures?: boolean;
}

export function unreadable(message: string, forPeople?: string): Refusal {
  return new Refusal("unreadable_document", message, forPeople ? { forPeople } : {});
}
