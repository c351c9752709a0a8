// The sizes of text and code that the person chose.

import * as z from "zod/mini";
import { remembered } from "./remembered";

export const SIZES = { text: [12, 13, 14, 15, 16], code: [10, 11, 12, 13, 14, 15, 16, 18, 20] };

export const USUAL_SIZE = { text: 13, code: 12 };

export const size = {
  text: remembered("size.text", z.literal(SIZES.text), USUAL_SIZE.text),
  code: remembered("size.code", z.literal(SIZES.code), USUAL_SIZE.code),
};

export const codeLineHeight = (pixels = size.code.get()) => Math.round((pixels * 5) / 3);

export function stepSizes(by: 1 | -1 | "reset"): void {
  for (const kind of ["text", "code"] as const) {
    const now = SIZES[kind].indexOf(size[kind].get());
    size[kind].set(by === "reset" ? USUAL_SIZE[kind] : (SIZES[kind][now + by] ?? size[kind].get()));
  }
}
