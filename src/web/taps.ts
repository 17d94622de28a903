// A tap must hit what was seen. A button that acts takes none until it has stood in one place for a moment.

/** Longer than the gap in a double tap, and than it takes to stop a finger. */
export const SETTLE_MS = 700;
/** Of the button's own size. */
const SLIGHT_MOVE = 0.25;
const GUARDED = "[data-acts]";

const places = new WeakMap<Element, DOMRect>();
const settling = new WeakMap<Element, ReturnType<typeof setTimeout>>();

let wasCovered = false;

export function guardTaps(): void {
  const options = { subtree: true, childList: true, characterData: true, attributeFilter: ["class", "open"] };
  new MutationObserver(() => measure(true)).observe(document.body, options);
  // Whoever scrolls sees the buttons move.
  addEventListener("scroll", () => measure(false), { capture: true, passive: true });
  addEventListener("resize", () => measure(true));
  addEventListener("click", refuseUnsettled, { capture: true });
}

/** On the screen and not on the page, since a page that shrinks may scroll too. */
function measure(isSurprise: boolean): void {
  const isCovered = document.querySelector("dialog[open]") !== null;
  // What a dialog has covered is as good as new.
  const isUncovered = wasCovered && !isCovered;
  wasCovered = isCovered;
  for (const button of document.querySelectorAll(GUARDED)) {
    const [before, now] = [places.get(button), button.getBoundingClientRect()];
    const hasMoved =
      !before ||
      Math.abs(now.x - before.x) > SLIGHT_MOVE * now.width ||
      Math.abs(now.y - before.y) > SLIGHT_MOVE * now.height;
    if (hasMoved) places.set(button, now);
    if (isUncovered || (hasMoved && (isSurprise || !before))) unsettle(button);
  }
}

function unsettle(button: Element): void {
  clearTimeout(settling.get(button));
  button.setAttribute("aria-disabled", "true");
  settling.set(
    button,
    setTimeout(() => button.removeAttribute("aria-disabled"), SETTLE_MS),
  );
}

/** A key goes to the button that has the focus, wherever that is. */
function refuseUnsettled(event: MouseEvent): void {
  const button = event.target instanceof Element && event.target.closest(GUARDED);
  if (!button || event.detail === 0) return;
  if (button.hasAttribute("aria-disabled")) {
    event.preventDefault();
    event.stopImmediatePropagation();
  } else unsettle(button);
}
