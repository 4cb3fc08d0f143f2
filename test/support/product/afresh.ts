import { vi } from "vitest";

// Test files share a process, which loads each library once. Each file still gets the project's modules anew,
// and nothing that an earlier file put in the place of a global.
vi.resetModules();
vi.unstubAllGlobals();
vi.unstubAllEnvs();
vi.useRealTimers();
