import { en, type Messages } from "./en.ts";
import { zh } from "./zh.ts";

export const CATALOGUES = { en, zh };
export type Language = keyof typeof CATALOGUES;

export function languageOf(say: Messages): Language {
  return say === zh ? "zh" : "en";
}
