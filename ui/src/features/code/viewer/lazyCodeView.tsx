// CodeMirror is a chunk of its own.
import { useEffect } from "react";
import { painted } from "../../../base/async/pause";
import { lazily } from "../../../base/components/lazily";
import { Loading } from "../../../base/components/Spinner";
import { text } from "./messages";

const chunk = () => import("./CodeView");

export const CodeView = lazily(
  async () => (await chunk()).CodeView,
  <Loading label={text.loading} />,
);

const SETTLED_MS = 2000;
let prepared = false;

/** Loads the editor ahead, so that the first file does not wait for it. */
export function prepareCodeView(): void {
  if (prepared) return;
  prepared = true;
  painted()
    .then(CodeView.preload)
    .then(chunk)
    .then(({ warmUp }) => warmUp());
}

export function PreloadCodeView() {
  useEffect(() => {
    const timer = setTimeout(prepareCodeView, SETTLED_MS);
    return () => clearTimeout(timer);
  }, []);
  return null;
}
