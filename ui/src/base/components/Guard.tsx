import { Component, type ReactNode } from "react";
import { type Failure, failureOf } from "../feedback/failure";
import { PaneError } from "./ErrorNotice";
import { text } from "./messages";

/** Keeps a fault in one pane from blanking the window. */
export class Guard extends Component<{ children: ReactNode }, { failure: Failure | null }> {
  state: { failure: Failure | null } = { failure: null };

  static getDerivedStateFromError(thrown: unknown): { failure: Failure } {
    return {
      failure: { code: "internal", message: text.cannotDraw, hint: failureOf(thrown).message },
    };
  }

  render() {
    const { failure } = this.state;
    if (!failure) return this.props.children;
    return <PaneError failure={failure} onRetry={() => this.setState({ failure: null })} />;
  }
}
