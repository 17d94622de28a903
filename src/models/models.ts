import { localTime } from "../base/clock.ts";
import type { Services } from "../base/services.ts";
import type { Store } from "../store/store.ts";
import { type EndpointSettings, type FallbackReason, leavingRoomForPrompt, type ModelSettings } from "./config.ts";
import { Model, TokenBudget } from "./model.ts";

export interface Models {
  primary: Model;
  fallback?: Model;
  /** When the fallback may take over. */
  when: readonly FallbackReason[];
}

export interface ModelsConfig {
  settings: ModelSettings;
  /** Where an Ollama with no `base_url` is. */
  ollamaAddress: string;
  timezone: string | undefined;
}

export async function openModels(config: ModelsConfig, store: Store | undefined, services: Services): Promise<Models> {
  const today = () => localTime(services.clock.now(), config.timezone).slice(0, 10);
  const open = (place: string, settings: EndpointSettings) => {
    const { daily_tokens: limit } = settings;
    const budget = limit === undefined || !store ? undefined : new TokenBudget(`tokens.${place}`, limit, today, store);
    return openModel(settings, config.ollamaAddress, services, budget);
  };
  const { fallback } = config.settings;
  return {
    primary: await open("primary", config.settings),
    fallback: fallback && (await open("fallback", fallback)),
    when: fallback?.when ?? [],
  };
}

export async function openModel(
  given: EndpointSettings,
  ollamaAddress: string,
  services: Services,
  budget?: TokenBudget,
): Promise<Model> {
  const settings = leavingRoomForPrompt(given);
  const { base_url: address = ollamaAddress } = settings;
  const provider =
    settings.provider === "ollama"
      ? new (await import("./ollama.ts")).OllamaProvider(address, settings)
      : new (await import("./openai.ts")).OpenAiProvider(address, settings, services.clock);
  return new Model({ settings, address, provider, budget }, services);
}
