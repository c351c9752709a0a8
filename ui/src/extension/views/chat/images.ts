import type { Image } from "../../../host/generated";

/** An address that holds the image itself. */
export const urlOf = ({ mediaType, base64 }: Image) => `data:${mediaType};base64,${base64}`;
