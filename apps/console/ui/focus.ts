/** Marks what holds the focus in place of a control that has gone. */
const STAND_IN = "data-stand-in";

/** Whether the focus is nowhere that the member, or a page, has put it. */
export const isFocusAdrift = (): boolean => document.activeElement?.matches(`body, [${STAND_IN}]`) ?? true;

/** What comes before an element and what holds it, nearest first. No control, lest a repeated Enter press it. */
function placesNear(element: Element): HTMLElement[] {
  const { previousElementSibling: before, parentElement: parent } = element;
  if (!parent) return [];
  const places = [before, parent].filter((place) => place instanceof HTMLElement);
  return [...places.filter(({ tabIndex }) => tabIndex < 0), ...placesNear(parent)];
}

function release(standIn: Element): void {
  standIn.removeAttribute("tabindex");
  standIn.removeAttribute(STAND_IN);
}

function takesFocus(place: HTMLElement): boolean {
  if (!place.isConnected) return false;
  const isStandIn = !place.hasAttribute("tabindex");
  if (isStandIn) {
    place.tabIndex = -1;
    place.setAttribute(STAND_IN, "");
  }
  place.focus({ preventScroll: true });
  const hasFocus = document.activeElement === place;
  if (isStandIn && !hasFocus) release(place);
  return hasFocus;
}

/**
 * A browser drops the focus when its control is removed or disabled, and a screen reader then loses its place. This
 * moves it to the nearest thing that is left, until the function that it returns is called.
 */
export function keepFocusIn(region: HTMLElement): () => void {
  let last: { control: Element; near: HTMLElement[] } | undefined;
  function remember({ target }: FocusEvent): void {
    const control = target as Element;
    if (last?.control !== control && last?.control.hasAttribute(STAND_IN)) release(last.control);
    last = region.contains(control) ? { control, near: placesNear(control) } : undefined;
  }
  const changes = new MutationObserver(() => {
    if (last && (!last.control.isConnected || last.control.matches(":disabled"))) last.near.some(takesFocus);
  });
  document.addEventListener("focusin", remember);
  changes.observe(region, { subtree: true, childList: true, attributeFilter: ["disabled"] });
  return () => {
    document.removeEventListener("focusin", remember);
    changes.disconnect();
  };
}
