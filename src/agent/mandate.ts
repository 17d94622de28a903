import type { Phrase } from "../base/messages/phrase.ts";
import { clip } from "../base/text.ts";
import type { Plant } from "../plant/plant.ts";
import type { Point, Value } from "../plant/point.ts";
import { movedBy, parseValue } from "../plant/values.ts";
import type { Parse } from "./language/reading.ts";

/** What the loop is told of a request. */
export interface Intent {
  kind: Parse["mood"];
  /** The points that it is about, the likeliest first. */
  targets: Point[];
  /** The most that it could do. With `none`, the model has no tool that writes. */
  risk: "none" | "low" | "high";
  /** It has several goals, or steps that depend on each other. */
  complex: boolean;
  /** An answer about any point may be to the point. */
  isGeneral: boolean;
  /** What its words let a model write. A request whose words are code's has none. */
  mandate?: Mandate;
}

/**
 * The writes that a request's own words allow. A model's write that contradicts them is never tried: another point than
 * the one named, another value than the one stated, or a point that it was told to leave.
 */
export class Mandate {
  /** Set when no write can do what was asked, with the reason. */
  readonly refusal: Phrase | undefined;
  /** The outputs that the request surely wants changed. */
  readonly expected: Point[];
  /** The outputs that its orders may be for. None: the words leave the means open. */
  readonly named: Point[];
  /** By the values that the points had when it was said, so that "ten more" is ten more only once. */
  private readonly goals = new Map<Point, (Value | undefined)[]>();

  constructor(
    private readonly request: string,
    private readonly parsed: Parse,
    private readonly plant: Plant,
  ) {
    const { readings, orders, boxes, isStanding } = parsed;
    const [[best], [box]] = [readings, boxes];
    if (box !== undefined) this.refusal = (say) => say.aboutPeer(box);
    else if (isStanding) this.refusal = (say) => say.standingOrder;
    else if (best?.kind === "refusal") this.refusal = best.why;
    this.expected = [...new Set(orders.flatMap(([first]) => (first?.isStated ? first.point : [])))];
    for (const { point, to, by, isStated } of orders.flatMap((rivals) =>
      rivals[0]?.isStated ? rivals.slice(0, 1) : rivals,
    )) {
      const from = plant.value(point.name);
      const goal = by !== undefined && typeof from === "number" ? movedBy(point, from, by) : to;
      this.goals.getOrInsert(point, []).push(isStated && typeof by !== "string" ? goal : undefined);
    }
    this.named = [...this.goals.keys()];
  }

  /** It states a condition, which a plan must have too. */
  get isConditional(): boolean {
    return this.parsed.isConditional;
  }

  /** The one value that the request states for the point. */
  goal(point: Point): Value | undefined {
    const [goal, ...others] = this.goals.get(point) ?? [];
    return others.length === 0 ? goal : undefined;
  }

  allows(point: Point): boolean {
    const { orders, forbidden, mayWrite } = this.parsed;
    if (this.refusal || !mayWrite || forbidden.includes(point)) return false;
    const isOpen = orders.length === 0 || orders.some(([first]) => !first?.isStated);
    return this.goals.has(point) || (isOpen && !this.plant.lexicon.isAboutAnother(this.request, point));
  }

  /** Why the write contradicts the request, if it does. */
  objection(point: Point, value: Value): string | undefined {
    if (!this.allows(point)) return `The request doesn't ask to change ${point.name}`;
    const goals = this.goals.get(point) ?? [undefined];
    if (goals.some((goal) => goal === undefined || parseValue(point, goal) === parseValue(point, value)))
      return undefined;
    return `The request asks for ${goals.join(" or ")}, not ${clip(String(value), 40)}`;
  }
}
