let leaving = false;

/** Whether the console itself is sending the browser away. Typed text is kept for its return, so nobody is warned. */
export const isLeaving = (): boolean => leaving;

/** Never settles, since the page is going away. */
export function leaveFor(url: string, history: "assign" | "replace"): Promise<never> {
  leaving = true;
  location[history](url);
  return new Promise(() => {});
}
