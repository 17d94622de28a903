const MAX_LETTERS = 24;
/** Of the words with one first letter. A site with more has made them up, and then none is near enough to tell. */
const MAX_COMPARED = 600;

export interface Mended {
  word: string;
  /** It can hardly be another word. */
  isPlain: boolean;
}

/** Finds the word that a misspelt one was meant for. */
export class Speller {
  private readonly byInitial = new Map<string, Set<string>>();

  constructor(words: readonly string[]) {
    for (const word of words) this.add(word);
  }

  add(word: string): void {
    const alike = this.byInitial.getOrInsertComputed(word[0] ?? "", () => new Set());
    if (word.length >= 3 && alike.size < MAX_COMPARED) alike.add(word);
  }

  /** With `mayShorten`, "disch" is a guess at "discharge". */
  mend(typed: string, mayShorten: boolean): Mended | undefined {
    if (typed.length < 3 || typed.length > MAX_LETTERS) return undefined;
    const swapped = `${typed[1]}${typed[0]}${typed.slice(2)}`;
    if (this.byInitial.get(swapped[0] ?? "")?.has(swapped)) return { word: swapped, isPlain: typed.length > 3 };
    const limit = editsAllowed(typed);
    let best: { word: string; cost: number; isAlone: boolean } | undefined;
    for (const word of this.byInitial.get(typed[0] ?? "") ?? []) {
      const isShort = mayShorten && typed.length >= 4 && word.startsWith(typed);
      const isNear = Math.abs(word.length - typed.length) <= limit + 1;
      const cost = Math.min(isShort ? 1 : Infinity, isNear ? distance(typed, word, limit) : Infinity);
      if (cost === best?.cost) best.isAlone = false;
      else if (cost <= limit && cost < (best?.cost ?? Infinity)) best = { word, cost, isAlone: true };
    }
    if (!best) return undefined;
    const isSlight = best.cost <= (typed.length < 8 ? 0.5 : 1);
    return { word: best.word, isPlain: best.isAlone && isSlight && best.word.length >= 4 };
  }
}

function editsAllowed({ length }: string): number {
  if (length < 4) return 0.6;
  return length < 7 ? 1 : 2;
}

/**
 * Two letters swapped, one doubled, or one dropped from within cost a half. Any other edit costs 1, since it too often
 * gives another real word: light, night.
 */
function distance(typed: string, meant: string, limit: number, i = 0, j = 0): number {
  while (i < typed.length && typed[i] === meant[j]) [i, j] = [i + 1, j + 1];
  if (i >= typed.length && j >= meant.length) return 0;
  let least = Infinity;
  const edit = (cost: number, skipTyped: number, skipMeant: number) => {
    if (cost > limit || i + skipTyped > typed.length || j + skipMeant > meant.length) return;
    least = Math.min(least, cost + distance(typed, meant, limit - cost, i + skipTyped, j + skipMeant));
  };
  if (typed[i] === meant[j + 1] && typed[i + 1] === meant[j]) edit(0.5, 2, 2);
  edit(typed[i] === typed[i - 1] ? 0.5 : 1, 1, 0);
  edit(j < meant.length - 1 || meant[j] === meant[j - 1] ? 0.5 : 1, 0, 1);
  edit(1, 1, 1);
  return least;
}
