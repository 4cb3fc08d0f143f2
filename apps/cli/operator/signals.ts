/** Resolves at the first signal to stop. Later ones are ignored: a terminal and a parent often both send one. */
export function untilStopped(): Promise<void> {
  return new Promise((resolve) => {
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => resolve());
  });
}
