import { FileCode } from "lucide-react";
import type { Contribution } from "../app/parts";
import { splitPath } from "../language/format";
import { Viewer } from "./Viewer";

export default {
  documents: [
    { kind: "file", icon: FileCode, title: (path) => splitPath(path).name, View: Viewer },
  ],
} satisfies Contribution;
