import { X } from "lucide-react";
import { useState } from "react";
import { IconButton } from "../../../base/components/Button";
import { Dialog } from "../../../base/components/Dialog";
import { urlOf } from "../../../extension/views/chat/images";
import type { Image } from "../../../host/generated";
import { text } from "./messages";
import styles from "./prompt.module.css";

/** A click shows one in full. */
export function Thumbnails(props: { images: Image[]; onRemove?(index: number): void }) {
  const [enlarged, setEnlarged] = useState<{ url: string; name: string }>();
  const shown = props.images.map((image, index) => ({
    url: urlOf(image),
    name: text.image(index + 1),
  }));
  return (
    <div className={styles.thumbnails}>
      {shown.map((image, index) => (
        <div key={image.name}>
          <button type="button" onClick={() => setEnlarged(image)}>
            <img src={image.url} alt={image.name} />
          </button>
          {props.onRemove && (
            <IconButton
              variant="plain"
              className={styles.remove}
              icon={X}
              label={text.removeImage(index + 1)}
              onClick={() => props.onRemove?.(index)}
            />
          )}
        </div>
      ))}
      {enlarged && (
        <Dialog wide title={enlarged.name} onClose={() => setEnlarged(undefined)}>
          <img className={styles.enlarged} src={enlarged.url} alt={enlarged.name} />
        </Dialog>
      )}
    </div>
  );
}
