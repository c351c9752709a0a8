import { ImageOff } from "lucide-react";
import { useState } from "react";
import { Button } from "../../../base/components/Button";
import { EmptyState } from "../../../base/components/EmptyState";
import { size } from "../../../base/i18n/format";
import { features } from "../../../extension/api";
import type { AtPath, FileContent, RelPath } from "../../../host/generated";
import { text } from "./messages";
import styles from "./viewer.module.css";

export const isDrawing = (path: RelPath) => /\.svg$/i.test(path);

/** An image file as a data URL. As an image, an SVG file can run no script and load nothing. */
export function addressOf(path: RelPath, content: FileContent): string | undefined {
  if (content.kind === "image")
    return `data:${content.image.mediaType};base64,${content.image.base64}`;
  const drawing = content.kind === "text" && isDrawing(path);
  return drawing ? `data:image/svg+xml,${encodeURIComponent(content.text)}` : undefined;
}

export function ImageView({ at, content }: { at: AtPath; content: FileContent }) {
  const { path } = at;
  const address = addressOf(path, content);
  const [pixels, setPixels] = useState<[number, number]>();
  const [broken, setBroken] = useState<string>();
  const [fitted, setFitted] = useState(true);
  if (broken === address) {
    return <EmptyState icon={ImageOff} title={text.badImage} hint={text.badImageHint} />;
  }
  const facts = [pixels?.join(" × "), content.kind === "image" && size(content.bytes)];
  return (
    <figure className={styles.image}>
      <div data-fitted={fitted} tabIndex={fitted ? undefined : 0}>
        <features.PictureComments at={at} surface="file">
          <img
            src={address}
            alt={path}
            onLoad={({ currentTarget: image }) =>
              setPixels([image.naturalWidth, image.naturalHeight])
            }
            onError={() => setBroken(address)}
          />
        </features.PictureComments>
      </div>
      <figcaption>
        {facts.filter(Boolean).join(" · ")}
        <Button variant="quiet" onClick={() => setFitted(!fitted)}>
          {fitted ? text.actualSize : text.fit}
        </Button>
      </figcaption>
    </figure>
  );
}
