/** One way that the open choices may fall: the scheduler's close calls, and which of two racing things comes first. */
export class Variant {
  /** How many points of a node's score are left to chance. The scheduler's main preferences are worth 100 to 300 each. */
  readonly #doubt: number;
  /** Half are far-fetched: they can show that a drain may stall, but not that it may finish. */
  readonly isLikely: boolean;
  #state: number;

  /** Variant 0 takes every likeliest choice. */
  constructor(number: number) {
    this.isLikely = number % 4 < 2;
    this.#doubt = number === 0 ? 0 : ([2, 10, 50, 25][number % 4] ?? 0);
    this.#state = number === 0 ? 0 : Math.imul(number, 0x9e3779b9);
  }

  /** From 0 up to 1, the same in every run of this variant. Always 0 in variant 0. */
  chance(): number {
    this.#state ^= this.#state << 13;
    this.#state ^= this.#state >>> 17;
    this.#state ^= this.#state << 5;
    return (this.#state >>> 0) / 2 ** 32;
  }

  blur(score: number): number {
    return score + this.#doubt * this.chance();
  }

  shuffled<T>(items: Iterable<T>): T[] {
    const all = [...items];
    if (this.#state === 0) return all;
    for (let index = all.length - 1; index > 0; index--) {
      const other = Math.floor(this.chance() * (index + 1));
      [all[index], all[other]] = [all[other] as T, all[index] as T];
    }
    return all;
  }
}
