// What the person has written and not sent. A scope is the id of a chat, workspace or project.
// Each window saves its own draft of a scope, so that none overwrites another's.

import * as z from "zod/mini";
import { create } from "zustand";
import type {
  ChatSettings,
  ChatSummary,
  Document,
  Image,
  Question,
  Unsent,
} from "../host/generated";
import { EFFORTS } from "./models";
import { useOverview } from "./overview";
import { remembered, saved, storedScopes } from "./remembered";
import { shared } from "./shared";
import { isEarlierLoad, WINDOW_ID } from "./windowId";

/** An unsent message, with the choices that go with it. */
export interface MessageDraft extends Unsent {
  /** The settings of the chat that it will begin. */
  settings: ChatSettings;
  /** The question that was open when it was begun, and that it answers. */
  question: number | null;
}

const EMPTY: MessageDraft = { text: "", images: [], documents: [], settings: {}, question: null };

const chatSettings = z.partial(
  z.object({
    model: z.nullable(z.string()),
    agentChoices: z.nullable(z.record(z.string(), z.string())),
    effort: z.nullable(z.enum(EFFORTS)),
    maxCost: z.nullable(z.number()),
    readOnly: z.nullable(z.boolean()),
  }),
);
const savedDraft = z.object({
  text: z.string(),
  imageCount: z.number(),
  documentCount: z.optional(z.number()),
  settings: chatSettings,
  question: z.nullable(z.number()),
  editedAt: z.number(),
});
type SavedDraft = z.infer<typeof savedDraft>;
const imageList = z.array(z.object({ mediaType: z.string(), base64: z.string() }));
const issueLink = z.object({ repository: z.string(), number: z.number(), url: z.string() });
const documentList = z.array(
  z.object({ name: z.string(), text: z.string(), issue: z.optional(issueLink) }),
);

// All are by window. They are apart, so that a keystroke does not save the attachments again.
const drafts = shared("drafts", savedDraft, { holds: true });
const draftImages = shared("drafts.images", imageList, { holds: true });
const draftDocuments = shared("drafts.documents", documentList, { holds: true });

/** Whose draft each scope's box shows. It is this window's own from the first edit on. */
const useAuthors = create<Record<string, string | undefined>>(() => ({}));

/** The other windows' drafts that the person has dealt with here, as `versionOf` names them. */
const useHandled = create<Record<string, boolean | undefined>>(() => ({}));
const versionOf = (author: string, { editedAt }: SavedDraft) => `${author}@${editedAt}`;

const attachmentCount = (saved: SavedDraft) => saved.imageCount + (saved.documentCount ?? 0);
const hasContent = (saved: SavedDraft) => saved.text.trim() !== "" || attachmentCount(saved) > 0;
const hasAttachments = ({ images, documents }: Unsent) => images.length + documents.length > 0;

function assemble(
  saved: SavedDraft | undefined,
  images = EMPTY.images,
  documents = EMPTY.documents,
): MessageDraft {
  if (!saved) return EMPTY;
  const { text, settings, question } = saved;
  return { text, images, documents, settings, question };
}

export function draftOf(scope: string, author = useAuthors.getState()[scope] ?? WINDOW_ID) {
  const saved = drafts.get(scope)[author];
  return assemble(
    saved,
    saved?.imageCount ? draftImages.get(scope)[author] : undefined,
    saved?.documentCount ? draftDocuments.get(scope)[author] : undefined,
  );
}

export function useDraft(scope: string): MessageDraft {
  const author = useAuthors((authors) => authors[scope] ?? WINDOW_ID);
  return assemble(
    drafts.useValue(scope)[author],
    draftImages.useValue(scope)[author],
    draftDocuments.useValue(scope)[author],
  );
}

export const isBlank = (message: Unsent) => message.text.trim() === "" && !hasAttachments(message);

/** The question that a chat waits on, if words can answer it. */
export function openQuestion(chat: ChatSummary | undefined): Question | undefined {
  return chat?.state.kind === "asking" && !chat.state.question.approval
    ? chat.state.question
    : undefined;
}

function save(scope: string, author: string, draft: MessageDraft, withAttachments: boolean): void {
  const { text, images, documents, settings, question } = draft;
  const isEmpty = text === "" && !hasAttachments(draft) && Object.keys(settings).length === 0;
  const counts = { imageCount: images.length, documentCount: documents.length };
  const saved = { text, ...counts, settings, question, editedAt: Date.now() };
  if (withAttachments) {
    draftImages.merge({ [author]: images.length > 0 ? images : null }, scope);
    draftDocuments.merge({ [author]: documents.length > 0 ? documents : null }, scope);
  }
  drafts.merge({ [author]: isEmpty ? null : saved }, scope);
}

export function editDraft(scope: string, change: Partial<MessageDraft>): void {
  const author = useAuthors.getState()[scope] ?? WINDOW_ID;
  const before = draftOf(scope);
  const question = isBlank(before)
    ? (openQuestion(useOverview.getState().chats[scope])?.id ?? null)
    : before.question;
  const after = { ...before, question, ...change };
  const mayChangeAttachments = author !== WINDOW_ID || Boolean(change.images ?? change.documents);
  save(scope, WINDOW_ID, after, mayChangeAttachments && [before, after].some(hasAttachments));
  if (author === WINDOW_ID) return;
  useAuthors.setState({ [scope]: WINDOW_ID });
  discardOtherDraft(scope, author);
}

/** Changes some of the settings of the chat that a draft will begin. */
export function configureDraft(scope: string, change: ChatSettings): void {
  editDraft(scope, { settings: { ...draftOf(scope).settings, ...change } });
}

/** Puts a message back, before whatever is there. */
export function restoreDraft(scope: string, { text, images, documents }: Unsent): void {
  const draft = draftOf(scope);
  editDraft(scope, {
    text: [text, draft.text].filter(Boolean).join("\n\n"),
    images: [...images, ...draft.images],
    documents: [...documents, ...draft.documents],
    question: null,
  });
}

export const isSameDocument = (one: Document) => (other: Document) =>
  one.name === other.name && one.text === other.text;

/** Removes what the host has accepted from a draft. Whatever was added meanwhile stays. */
export function clearSent(scope: string, sent: Unsent): void {
  const draft = draftOf(scope);
  const wasSent = (image: Image) => sent.images.some(({ base64 }) => base64 === image.base64);
  const rest = {
    text: draft.text.startsWith(sent.text) ? draft.text.slice(sent.text.length) : draft.text,
    images: draft.images.filter((image) => !wasSent(image)),
    documents: draft.documents.filter((one) => !sent.documents.some(isSameDocument(one))),
  };
  editDraft(scope, isBlank(rest) ? EMPTY : rest);
}

/** Removes every window's draft of a scope that is gone. */
export function discardDrafts(scope: string): void {
  for (const author of Object.keys(drafts.get(scope))) discardOtherDraft(scope, author);
}

/** The drafts of a scope that its box does not show, newest first. */
export function useOtherDrafts(scope: string) {
  const shown = useAuthors((authors) => authors[scope] ?? WINDOW_ID);
  const handled = useHandled();
  return Object.entries(drafts.useValue(scope))
    .filter(
      ([author, saved]) =>
        author !== shown && hasContent(saved) && !handled[versionOf(author, saved)],
    )
    .map(([author, saved]) => ({ author, ...saved, attachments: attachmentCount(saved) }))
    .sort((a, b) => b.editedAt - a.editedAt);
}

/** Removes another window's draft. If that window is still open, it keeps the draft for itself. */
export function discardOtherDraft(scope: string, author: string): void {
  const saved = drafts.get(scope)[author];
  if (!saved) return;
  useHandled.setState({ [versionOf(author, saved)]: true });
  save(scope, author, EMPTY, attachmentCount(saved) > 0);
}

/** Moves another window's draft into the box. Its choices come along, where this one made none. */
export function takeOtherDraft(scope: string, author: string): void {
  const other = draftOf(scope, author);
  restoreDraft(scope, other);
  editDraft(scope, { settings: { ...other.settings, ...draftOf(scope).settings } });
  discardOtherDraft(scope, author);
}

// Earlier versions kept one draft for all windows.
const oldText = remembered("draft.text", z.string(), "");
const oldImages = remembered("draft.images", imageList, EMPTY.images);

function convertOldDrafts(): void {
  const scopes = new Set([...storedScopes("draft.text"), ...storedScopes("draft.images")]);
  for (const scope of scopes) {
    const [text, images] = [oldText.get(scope), oldImages.get(scope)];
    save(scope, "old", { ...EMPTY, text, images }, images.length > 0);
  }
  void saved().then(() => {
    for (const scope of scopes) {
      oldText.set("", scope);
      oldImages.set(EMPTY.images, scope);
    }
  });
}

/** Chooses the draft that each box starts with: this window's from before, or else the newest. */
export function resumeDrafts(): void {
  convertOldDrafts();
  for (const scope of storedScopes("drafts")) {
    const all = Object.entries(drafts.get(scope)).sort(([, a], [, b]) => b.editedAt - a.editedAt);
    const chosen =
      all.find(([author]) => isEarlierLoad(author)) ??
      all.find(([, saved]) => hasContent(saved)) ??
      all[0];
    useAuthors.setState({ [scope]: chosen?.[0] });
  }
}
