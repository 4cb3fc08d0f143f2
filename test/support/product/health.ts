import { setTimeout as pause } from "node:timers/promises";

/** Asks `/healthz` again and again until some work ends. Gives the work's result, and each answer's delay in ms. */
export async function healthDuring<T>(origin: string, work: Promise<T>) {
  let working = true;
  const delays: number[] = [];
  const ask = async () => {
    while (working) {
      const asked = performance.now();
      const response = await fetch(`${origin}/healthz`);
      await response.arrayBuffer();
      if (!response.ok) throw new Error(`/healthz gave ${response.status}`);
      delays.push(performance.now() - asked);
      // Asking without a break would take a core from the work.
      await pause(5);
    }
  };
  const ending = work.finally(() => {
    working = false;
  });
  const [result] = await Promise.all([ending, ask()]);
  return { result, delays };
}
