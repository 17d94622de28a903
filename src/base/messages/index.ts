import { de } from "./de.ts";
import { en, type Messages } from "./en.ts";
import { zh } from "./zh.ts";

export const CATALOGUES = { en, zh, de };
export type Language = keyof typeof CATALOGUES;

export function languageOf(say: Messages): Language {
  return LANGUAGES.find((language) => CATALOGUES[language] === say) ?? "en";
}
export const LANGUAGES = Object.keys(CATALOGUES) as Language[];
