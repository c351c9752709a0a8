import type { KeyboardEvent } from "react";

// WebKit ends a composition before the Enter that confirms it; only this code gives that Enter away.
const IME_KEY_CODE = 229;

export const isComposing = (event: KeyboardEvent) =>
  event.nativeEvent.isComposing || event.keyCode === IME_KEY_CODE;
