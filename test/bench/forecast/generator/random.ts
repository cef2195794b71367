import { createHash } from "node:crypto";

/** Draws that depend on the seed alone. Hashing keeps neighbouring seeds unrelated. */
export class Random {
  private draws = 0;

  constructor(private readonly seed: number) {}

  /** Both ends included. */
  int(least: number, most: number): number {
    const bits = createHash("sha256")
      .update(`${this.seed} ${this.draws++}`)
      .digest()
      .readUInt32BE();
    return least + (bits % (most - least + 1));
  }

  chance(probability: number): boolean {
    return this.int(0, 999) < probability * 1000;
  }

  pick<const T>(choices: readonly T[]): T {
    return choices[this.int(0, choices.length - 1)] as T;
  }

  shuffle<T>(items: readonly T[]): T[] {
    const left = [...items];
    return items.flatMap(() => left.splice(this.int(0, left.length - 1), 1));
  }

  /** Up to `count` different items. */
  sample<T>(items: readonly T[], count: number): T[] {
    return this.shuffle(items).slice(0, count);
  }
}
