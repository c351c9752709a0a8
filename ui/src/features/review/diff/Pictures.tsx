import { useState } from "react";
import { size } from "../../../base/i18n/format";
import { features } from "../../../extension/api";
import { urlOf } from "../../../extension/views/chat/images";
import type { AtPath, Picture } from "../../../host/generated";
import styles from "./body.module.css";
import { text } from "./messages";

export function Pictures({
  at,
  before,
  after,
}: {
  at: AtPath;
  before: Picture | null;
  after: Picture | null;
}) {
  if (!before && !after) return null;
  return (
    <div className={styles.pictures}>
      {before && <Figure key={`-${before.bytes}`} side="before" picture={before} />}
      {after && <Figure key={`+${after.bytes}`} side="after" at={at} picture={after} />}
    </div>
  );
}

function Figure({
  at,
  side,
  picture,
}: {
  at?: AtPath;
  side: "before" | "after";
  picture: Picture;
}) {
  const [pixels, setPixels] = useState<string | null>();
  const image = (
    <img
      src={urlOf(picture.image)}
      alt={text[side]}
      onLoad={({ currentTarget: it }) => setPixels(`${it.naturalWidth} × ${it.naturalHeight}`)}
      onError={() => setPixels(null)}
    />
  );
  return (
    <figure data-side={side}>
      <figcaption>
        <strong>{text[side]}</strong>
        {[pixels, size(picture.bytes)].filter(Boolean).join(" · ")}
      </figcaption>
      {pixels === null ? (
        <p>{text.brokenPicture}</p>
      ) : at ? (
        <features.PictureComments at={at} surface="review">
          {image}
        </features.PictureComments>
      ) : (
        image
      )}
    </figure>
  );
}
