import * as z from "zod/mini";
import { hintLanguage, type LanguageChoice, language, languageFor } from "../base/i18n/catalogue";
import { remembered, saved } from "./remembered";

export const LANGUAGE_CHOICES = ["system", "en", "zh-CN"] as const;
export const chosenLanguage = remembered("language", z.enum(LANGUAGE_CHOICES), "system");

/** Loads the page again if it is in another language than the chosen one, and says if so. */
export async function applyLanguage(): Promise<boolean> {
  document.documentElement.lang = language;
  hintLanguage(chosenLanguage.get());
  if (languageFor(chosenLanguage.get()) === language) return false;
  await saved();
  location.reload();
  return true;
}

export function chooseLanguage(choice: LanguageChoice): void {
  chosenLanguage.set(choice);
  void applyLanguage();
}
