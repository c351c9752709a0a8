// Moves the focus between the window's regions, which carry `data-region`.

const FOCUSABLE = "textarea, input, [contenteditable=true], [tabindex='0']";

export function focusInside(region: Element): void {
  const panel = region.querySelector("[role=tabpanel]:not([inert])");
  const choices = [
    panel?.querySelector("textarea"),
    panel?.querySelector(FOCUSABLE),
    region.querySelector(
      "[role=tab][aria-selected=true], [aria-current=true], [aria-current=page]",
    ),
    region.querySelector("button"),
  ];
  choices.find((each) => each instanceof HTMLElement)?.focus();
}

export function stepRegion(by: 1 | -1): void {
  const regions = [...document.querySelectorAll("[data-region], nav")];
  const here = regions.findIndex((region) => region.contains(document.activeElement));
  const next = regions.at(here < 0 && by < 0 ? -1 : (here + by) % regions.length);
  if (next) focusInside(next);
}
