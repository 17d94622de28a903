/** Numbers that follow from a seed alone. */
export class Dice {
  private count = 0;

  constructor(private readonly seed: number) {}

  below(limit: number): number {
    return Bun.hash.xxHash32(`${this.seed} ${this.count++}`) % limit;
  }

  chance(percent: number): boolean {
    return this.below(100) < percent;
  }

  pick<Choice>(first: Choice, ...others: Choice[]): Choice {
    return [first, ...others][this.below(others.length + 1)] as Choice;
  }

  /** Undefined if there are none. */
  oneOf<Choice>(choices: readonly Choice[]): Choice | undefined {
    return choices[this.below(choices.length)];
  }

  sometimes<Value>(percent: number, value: Value): Value | undefined {
    return this.chance(percent) ? value : undefined;
  }
}
