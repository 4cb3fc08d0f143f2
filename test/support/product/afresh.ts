import { vi } from "vitest";

// Test files share a process, which loads each module once. No file gets what an earlier one put in a global's place.
vi.unstubAllGlobals();
vi.unstubAllEnvs();
vi.useRealTimers();
