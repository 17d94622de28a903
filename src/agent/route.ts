import { Failure } from "../base/errors.ts";
import type { FallbackReason } from "../models/config.ts";
import type { Model } from "../models/model.ts";
import type { Models } from "../models/models.ts";
import type { Run } from "./run.ts";

export const MODEL_FAILURES = [
  "model_unavailable",
  "model_not_found",
  "model_unauthorized",
  "budget_spent",
  "busy",
  "store_failed",
];

/** Which model a run is talking to. It only ever changes who is asked next; the run's steps stay as they are. */
export class Route {
  model: Model;
  private readonly failures = new Map<Model, Failure>();

  constructor(
    private readonly models: Models,
    complex: boolean,
    private readonly run: Run,
  ) {
    const { primary } = models;
    this.model = primary;
    const moved = (complex && this.handOver("complex")) || (primary.breaker.open && this.handOver("unavailable"));
    if (!moved) this.take(primary, complex ? "complex, but no fallback takes it" : "not a plain request");
  }

  /** Runs `ask` on the current model, and on the other if that fails. */
  async attempt<T>(ask: (model: Model) => Promise<T>): Promise<T> {
    for (;;) {
      try {
        return await ask(this.model);
      } catch (error) {
        if (!(error instanceof Failure) || !MODEL_FAILURES.includes(error.code)) throw error;
        this.run.note("model_error", { model: this.model.name, code: error.code, error: error.message });
        this.failures.set(this.model, error);
        const { primary, fallback, when } = this.models;
        // An open breaker no longer counts here: there is nobody else to ask.
        const usable = when.includes("unavailable") ? [primary, fallback] : [primary];
        const next = usable.find((model) => model && !this.failures.has(model));
        if (!next) throw new Failure(error.code, [...this.failures.values()].map(({ message }) => message).join(" "));
        this.take(next, next === primary ? "the fallback failed" : "unavailable");
      }
    }
  }

  /** Moves to the fallback, if it is configured for this reason and believed to work. */
  handOver(reason: FallbackReason): boolean {
    const { fallback, when } = this.models;
    if (!fallback || fallback === this.model || !when.includes(reason)) return false;
    if (fallback.breaker.open || this.failures.has(fallback)) return false;
    this.take(fallback, reason);
    return true;
  }

  private take(model: Model, why: string): void {
    this.model = model;
    this.run.note("route", { route: model === this.models.primary ? "primary" : "fallback", why, model: model.name });
  }
}
