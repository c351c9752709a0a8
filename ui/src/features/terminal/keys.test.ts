import { expect, test } from "vitest";
import { ownerOf } from "./keys";

function owner(chord: string, code = "", mac = false) {
  const has = (name: string) => chord.includes(`${name}+`);
  const held = {
    shiftKey: has("Shift"),
    altKey: has("Alt"),
    ctrlKey: has("Ctrl"),
    metaKey: has("Cmd"),
  };
  return ownerOf({ key: chord.replace(/^(\w+\+)*/, ""), code, ...held }, mac);
}

test("control keys belong to the program, in any layout", () => {
  for (const key of [..."cwknbjv[]\\/ 6", "ArrowLeft"]) {
    expect(owner(`Ctrl+${key}`)).toEqual({ program: key });
  }
  expect(owner("Ctrl+с", "KeyC")).toEqual({ program: "c" });
  expect(owner("Alt+b")).toEqual({ program: "b" });
  expect(owner("Shift+Unidentified", "Tab")).toEqual({ program: "Tab" });
  expect(owner("F6")).toEqual({ program: "F6" });
});

test("the app keeps its ways out", () => {
  for (const chord of ["Ctrl+Shift+P", "Ctrl+`", "Ctrl+1", "Shift+F6", "Cmd+k"]) {
    expect(owner(chord)).toBe("app");
  }
});

test("text, dead keys and pastes go through the field", () => {
  for (const chord of ["a", "Shift+É", "Dead", "Ctrl+Alt+@", "Ctrl+Shift+V", "Shift+Insert"]) {
    expect(owner(chord)).toBe("field");
  }
  expect(owner("Alt+∫", "KeyB", true)).toBe("field");
});
