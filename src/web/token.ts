// This tab's token. It never changes under a running page: another token is another load of the page.
const KEY = "hermes-edge-token";
const WHY_KEY = "hermes-edge-signed-out";
const ASK_TABS_MS = 300;

type News = { asks: true } | { offers: string } | { ended: string };

const tabs = new BroadcastChannel(KEY);
let current: string | null = null;
let isSignedIn = false;

export function token(): string | null {
  return current;
}

/** For the requests that find out whether it is good. */
export function tryToken(given: string | null): void {
  current = given;
}

/** Once the box has taken it. With `lasts`, it outlives the browser, as a wall panel needs. */
export function keepToken(lasts: boolean): void {
  if (current === null) return;
  if (sessionStorage.getItem(KEY) !== current) sessionStorage.clear();
  sessionStorage.setItem(KEY, current);
  if (lasts) localStorage.setItem(KEY, current);
  isSignedIn = true;
}

/** Another token that this browser keeps is left alone. */
export function forgetToken(): void {
  if (sessionStorage.getItem(KEY) === current) sessionStorage.clear();
  if (localStorage.getItem(KEY) === current) localStorage.removeItem(KEY);
}

/** In each tab that has this token. `why` is for the form that follows. */
export function signOut(why = ""): void {
  if (!isSignedIn) return;
  isSignedIn = false;
  if (!why) tabs.postMessage({ ended: current ?? "" } satisfies News);
  forgetToken();
  sessionStorage.setItem(WHY_KEY, why);
  location.reload();
}

/** Null unless this tab has signed out, and not in again. */
export function whySignedOut(): string | null {
  return sessionStorage.getItem(WHY_KEY);
}

export function isTokenLink(): boolean {
  return location.hash.startsWith("#token=");
}

/** From a link, from this tab, from this browser, or from another tab. A link's is taken out of the address. */
export async function findToken(): Promise<string | null> {
  if (isTokenLink()) {
    const linked = location.hash.slice("#token=".length);
    history.replaceState(null, "", location.pathname);
    return linked.replace(/(?:%20|\W)+$/, "");
  }
  return sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY) ?? (await askTabs());
}

function askTabs(): Promise<string | null> {
  return new Promise((resolve) => {
    tabs.addEventListener("message", ({ data }: MessageEvent<News>) => "offers" in data && resolve(data.offers));
    tabs.postMessage({ asks: true } satisfies News);
    setTimeout(resolve, ASK_TABS_MS, null);
  });
}

tabs.addEventListener("message", ({ data }: MessageEvent<News>) => {
  if (!isSignedIn || current === null) return;
  if ("asks" in data) tabs.postMessage({ offers: current } satisfies News);
  if ("ended" in data && data.ended === current) signOut();
});
