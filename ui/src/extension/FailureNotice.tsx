import { ErrorNotice } from "../base/components/ErrorNotice";
import { contributed } from "./registry";
import type { FailureProps } from "./slots";

/** An error, drawn by the feature that can fix it, or else plainly with Retry. */
export function FailureNotice(props: FailureProps) {
  const { failure, onRetry } = props;
  const view = contributed("failureViews").find(({ codes }) => codes.includes(failure.code));
  return view ? <view.View {...props} /> : <ErrorNotice failure={failure} onRetry={onRetry} />;
}
