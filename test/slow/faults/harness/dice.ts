import { createHash } from "node:crypto";

/** Seeded choices. Each actor has its own, so what one chooses does not depend on how fast the others run. */
export class Dice {
  #rolls = 0;

  constructor(private readonly seed: string) {}

  for(actor: string): Dice {
    return new Dice(`${this.seed}/${actor}`);
  }

  /** From `least` to `most`, both included. */
  int(least: number, most: number): number {
    const roll = createHash("sha256")
      .update(`${this.seed} ${this.#rolls++}`)
      .digest()
      .readUInt32BE();
    return least + (roll % (most - least + 1));
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.int(0, choices.length - 1)];
  }

  shuffled<T>(items: readonly T[]): T[] {
    const left = [...items];
    return items.map(() => left.splice(this.int(0, left.length - 1), 1)[0]);
  }
}
