import { useState } from "react";
import { size } from "../../../base/i18n/format";
import { urlOf } from "../../../extension/views/chat/images";
import type { Picture } from "../../../host/generated";
import styles from "./body.module.css";
import { text } from "./messages";

export function Pictures({ before, after }: { before: Picture | null; after: Picture | null }) {
  if (!before && !after) return null;
  return (
    <div className={styles.pictures}>
      {before && <Figure key={`-${before.bytes}`} side="before" picture={before} />}
      {after && <Figure key={`+${after.bytes}`} side="after" picture={after} />}
    </div>
  );
}

function Figure({ side, picture }: { side: "before" | "after"; picture: Picture }) {
  const [pixels, setPixels] = useState<string | null>();
  return (
    <figure data-side={side}>
      <figcaption>
        <strong>{text[side]}</strong>
        {[pixels, size(picture.bytes)].filter(Boolean).join(" · ")}
      </figcaption>
      {pixels === null ? (
        <p>{text.brokenPicture}</p>
      ) : (
        <img
          src={urlOf(picture.image)}
          alt={text[side]}
          onLoad={({ currentTarget: it }) => setPixels(`${it.naturalWidth} × ${it.naturalHeight}`)}
          onError={() => setPixels(null)}
        />
      )}
    </figure>
  );
}
