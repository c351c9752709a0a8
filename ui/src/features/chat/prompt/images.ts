import { reportFailure, toast } from "../../../base/feedback/toasts";
import { call } from "../../../host/client/calls";
import type { Image } from "../../../host/generated";
import { draftOf, editDraft } from "../../../model/drafts";
import { text } from "./messages";

// The host's limits, told while the person can still pick another file.
export const IMAGE_TYPES = ["image/png", "image/jpeg", "image/gif", "image/webp"];
const MAX_BYTES = 5 << 20;
const MAX_IMAGES = 10;

function base64Of(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).replace(/^[^,]*,/, ""));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}

const refuse = (message: string, detail: string) => toast({ message, detail, failed: true });

function fits(name: string, type: string, bytes: number): boolean {
  if (!IMAGE_TYPES.includes(type)) refuse(text.notAnImage(name), text.mentionInstead);
  else if (bytes > MAX_BYTES) refuse(text.tooLarge(name), text.scaleDown);
  else return true;
  return false;
}

function add(scope: string, image: Image): void {
  const others = draftOf(scope).images.filter(({ base64 }) => base64 !== image.base64);
  if (others.length < MAX_IMAGES) editDraft(scope, { images: [...others, image] });
  else refuse(text.tooMany(MAX_IMAGES), text.sendRestLater);
}

async function attachOne(scope: string, file: File): Promise<void> {
  if (!fits(file.name, file.type, file.size)) return;
  add(scope, { mediaType: file.type, base64: await base64Of(file) });
}

export async function attach(scope: string, files: File[]): Promise<void> {
  for (const file of files) await attachOne(scope, file).catch(reportFailure);
}

export async function attachPasted(scope: string, pasted: DataTransfer): Promise<void> {
  // A spreadsheet offers its cells both as text and as a picture.
  if (pasted.getData("text/plain")) return;
  if (pasted.files.length > 0) return attach(scope, [...pasted.files]);
  // WebKitGTK leaves images out of the event.
  for (const item of (await navigator.clipboard?.read()) ?? []) {
    const type = item.types.find((each) => IMAGE_TYPES.includes(each));
    if (type) await attachOne(scope, new File([await item.getType(type)], text.pasted, { type }));
  }
}

/** The desktop app tells of dropped files by their addresses. */
export async function attachAt(scope: string, addresses: string[]): Promise<void> {
  for (const url of addresses) {
    const image = await call("file.droppedImage", { url }).catch(reportFailure);
    if (image && fits(url, image.mediaType, image.base64.length * 0.75)) add(scope, image);
  }
}
