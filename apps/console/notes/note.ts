import type { Note } from "../api/shapes.ts";

export const SHARING: Record<Note["sharing"], string> = {
  private: "Only you",
  members: "Named members",
  everyone: "Everyone",
};
