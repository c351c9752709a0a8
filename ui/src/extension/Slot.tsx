import type { SlotView } from "./slots";

/** Draws each view of a slot with the same props. */
export function Slot<Props extends object>({
  views,
  props,
}: {
  views: SlotView<Props>[];
  props: NoInfer<Props>;
}) {
  return views.map(({ id, View }) => <View key={id} {...props} />);
}
