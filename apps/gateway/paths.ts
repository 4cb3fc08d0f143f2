import { fileURLToPath } from "node:url";
import { VERIFIER_PAGE } from "#api";

// The product runs from the bundle in dist/, so these are relative to that folder.
const beside = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

export const MIGRATIONS_DIRECTORY: string = beside("../migrations");
export const SAMPLES_DIRECTORY: string = beside("../samples");
export const EXAMPLES_DIRECTORY: string = beside("../examples");
export const CONSOLE_DIRECTORY: string = beside("./console");
export const VERIFIER_FILE: string = beside(VERIFIER_PAGE);
