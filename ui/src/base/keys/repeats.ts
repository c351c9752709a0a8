// Makes a click that comes twice count once, for the whole page. It works on presses and not on
// buttons, because what gets the second press is often new: a dialog's scrim, or the next row.

const DOUBLE_CLICK_MS = 500;
/** How many pixels apart the presses of a double click can be. A finger is less exact. */
const SLACK = { mouse: 6, touch: 24 };

const CONTROL = `button, a, label, summary, [type=checkbox], [type=radio],
  [role=menuitem], [role=option], [role=tab], [role=treeitem]`;
/** The mark of a control where quick repeats are meant, such as Next match. */
const REPEATABLE = "[data-repeatable]";

interface Press {
  x: number;
  y: number;
  at: number;
  onControl: boolean;
  onRepeatable: boolean;
}

const isIn = ({ target }: Event, selector: string) =>
  target instanceof Element && target.closest(selector) !== null;

function isNear(press: Press, { clientX, clientY, pointerType }: PointerEvent): boolean {
  const slack = pointerType === "touch" ? SLACK.touch : SLACK.mouse;
  return Math.hypot(clientX - press.x, clientY - press.y) <= slack;
}

/** Whether the second press is dropped. Two presses on text are left alone, to select a word. */
function isAccident(first: Press, second: Press): boolean {
  if (second.at - first.at > DOUBLE_CLICK_MS) return false;
  if (first.onRepeatable && second.onRepeatable) return false;
  return first.onControl || second.onControl;
}

/** Whether an Enter typed a line break, and so did not send or press anything. */
const brokeLine = (enter?: KeyboardEvent) =>
  enter?.target instanceof HTMLTextAreaElement && !enter.defaultPrevented;

function swallow(event: Event): void {
  event.preventDefault();
  event.stopImmediatePropagation();
}

/** Drops the second press of a double click on any control, and the repeats of a held Enter. */
export function ignoreRepeats(): void {
  let last: Press | undefined;
  let isDropping = false;
  let firstEnter: KeyboardEvent | undefined;

  function onPointerDown(event: PointerEvent) {
    isDropping = false;
    if (event.button !== 0) return;
    const press = {
      x: event.clientX,
      y: event.clientY,
      at: event.timeStamp,
      onControl: isIn(event, CONTROL),
      onRepeatable: isIn(event, REPEATABLE),
    };
    if (last && isNear(last, event) && isAccident(last, press)) {
      isDropping = true;
      // Cancelling this event would hide its mousedown, which must be cancelled to keep the focus.
      event.stopImmediatePropagation();
    } else {
      last = press;
    }
  }

  function onPointerMove(event: PointerEvent) {
    if (last && !isNear(last, event)) last = undefined;
  }

  function onKeyDown(event: KeyboardEvent) {
    last = undefined;
    isDropping = false;
    if (event.key !== "Enter" || event.shiftKey) return;
    if (!event.repeat) firstEnter = event;
    else if (!isIn(event, REPEATABLE) && !brokeLine(firstEnter)) swallow(event);
  }

  addEventListener("pointerdown", onPointerDown, true);
  addEventListener("pointermove", onPointerMove, { capture: true, passive: true });
  addEventListener("keydown", onKeyDown, true);
  for (const type of ["mousedown", "pointerup", "mouseup", "click"] as const) {
    addEventListener(
      type,
      (event) => {
        if (!isDropping) return;
        swallow(event);
        // A screen reader's click comes with no press before it.
        if (type === "click") isDropping = false;
      },
      true,
    );
  }
}
