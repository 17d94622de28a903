import { PhrasedError } from "../base/messages/phrase.ts";

const MAX_WAITING = 50_000;

/** Writes one batch at a time. What arrives meanwhile goes in the next, so a burst costs the disk few commits. */
export class Batcher<Item> {
  private next: { items: Item[]; written: Promise<void> } | undefined;
  private last: Promise<unknown> = Promise.resolve();

  constructor(private readonly write: (items: Item[]) => Promise<void>) {}

  /** Resolves when all that was added is written, or has failed. */
  settled(): Promise<unknown> {
    return this.last;
  }

  /** Durable on return; throws otherwise. */
  add(item: Item): Promise<void> {
    if (!this.next) {
      const items: Item[] = [];
      const written = this.last.then(() => {
        this.next = undefined;
        return this.write(items);
      });
      this.next = { items, written };
      this.last = written.catch(() => {});
    }
    if (this.next.items.length >= MAX_WAITING) {
      return Promise.reject(new PhrasedError((say) => say.diskTooSlow));
    }
    this.next.items.push(item);
    return this.next.written;
  }
}
