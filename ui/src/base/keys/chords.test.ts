import { expect, test, vi } from "vitest";
import { chordOf, isReserved, isTyping, sameKeys } from "./chords";

vi.mock("../platform/desktop", () => ({ isMac: false }));

const press = (key: string, code: string, held = "") =>
  chordOf({
    key,
    code,
    ctrlKey: held.includes("c"),
    metaKey: false,
    altKey: held.includes("a"),
    shiftKey: held.includes("s"),
  });

test("a press is recorded by its place when a modifier or a script changes what it types", () => {
  expect(press("k", "KeyK", "c")).toBe("$mod+K");
  expect(press("л", "KeyK", "c")).toBe("$mod+KeyK");
  expect(press("|", "Backslash", "cs")).toBe("$mod+Shift+Backslash");
  expect(press("+", "NumpadAdd", "c")).toBe("$mod+NumpadAdd");
  expect(press(" ", "Space", "a")).toBe("Alt+Space");
  expect(press("Control", "ControlLeft", "c")).toBeUndefined();
});

test("two spellings of one shortcut clash, and editing keeps its own", () => {
  expect(sameKeys("$mod+Shift+KeyK", "Shift+Control+k")).toBe(true);
  expect(sameKeys("$mod+K", "$mod+Shift+K")).toBe(false);
  expect(isReserved("$mod+KeyC")).toBe(true);
  expect(["J", "Shift+F", "F6", "Alt+Z"].map(isTyping)).toEqual([true, true, false, false]);
});
