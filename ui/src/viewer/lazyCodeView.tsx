// CodeMirror is a chunk of its own.
import { useEffect } from "react";
import { lazily } from "../components/lazily";
import { Loading } from "../components/Spinner";
import { painted } from "../protocol/pause";
import { text } from "./messages";

const chunk = () => import("./CodeView");

export const CodeView = lazily(
  async () => (await chunk()).CodeView,
  <Loading label={text.loading} />,
);

const SETTLED_MS = 2000;
let prepared = false;

/** So that the first file does not wait for the editor. */
export function prepareCodeView(): void {
  if (prepared) return;
  prepared = true;
  painted()
    .then(CodeView.preload)
    .then(chunk)
    .then(({ rehearse }) => rehearse());
}

export function PreloadCodeView() {
  useEffect(() => {
    const timer = setTimeout(prepareCodeView, SETTLED_MS);
    return () => clearTimeout(timer);
  }, []);
  return null;
}
