// What the person has written and not sent. A scope is the id of a chat, workspace or project.
import * as z from "zod/mini";
import type { Image, Unsent } from "../host/generated";
import { remembered } from "./remembered";

const NO_IMAGES: Image[] = [];
const image = z.object({ mediaType: z.string(), base64: z.string() });

// Kept apart, so that a keystroke does not save the images again.
export const draftText = remembered("draft.text", z.string(), "");
export const draftImages = remembered("draft.images", z.array(image), NO_IMAGES);

export function setImages(scope: string, images: Image[]): void {
  draftImages.set(images.length > 0 ? images : NO_IMAGES, scope);
}

export function useDraft(scope: string): Unsent {
  return { text: draftText.useValue(scope), images: draftImages.useValue(scope) };
}

export const isBlank = ({ text, images }: Unsent) => text.trim() === "" && images.length === 0;

/** Puts a message back, before whatever is there. */
export function restore(scope: string, { text, images }: Unsent): void {
  draftText.set([text, draftText.get(scope)].filter(Boolean).join("\n\n"), scope);
  setImages(scope, [...images, ...draftImages.get(scope)]);
}

/** Removes what the host has accepted from a draft. Whatever was added meanwhile stays. */
export function clearSent(scope: string, sent: Unsent): void {
  const typed = draftText.get(scope);
  draftText.set(typed.startsWith(sent.text) ? typed.slice(sent.text.length) : typed, scope);
  const wasSent = (image: Image) => sent.images.some(({ base64 }) => base64 === image.base64);
  setImages(
    scope,
    draftImages.get(scope).filter((image) => !wasSent(image)),
  );
}

export function discardDraft(scope: string): void {
  draftText.set("", scope);
  setImages(scope, []);
}

export const draftOf = (scope: string): Unsent => ({
  text: draftText.get(scope),
  images: draftImages.get(scope),
});
export function editDraft(scope: string, { text, images }: Unsent): void {
  draftText.set(text, scope);
  setImages(scope, images);
}
