import { render } from "preact";
import { useState } from "preact/hooks";
import { call } from "./api.ts";
import { Live } from "./live.ts";
import { Problem } from "./parts.tsx";
import { Shell } from "./shell.tsx";
import { guardTaps } from "./taps.ts";
import { findToken, forgetToken, isTokenLink, keepToken, token, tryToken, whySignedOut } from "./token.ts";
import { setLanguage, t } from "./words.ts";

const RETRY_MS = 2000;

/** Gives why it couldn't, if it couldn't. A panel that starts before the box does keeps trying. */
async function enter(given: string, lasts = false): Promise<string | undefined> {
  tryToken(given);
  const caller = await call("whoami");
  if (token() !== given) return undefined;
  if (caller.ok) {
    keepToken(lasts);
    return void render(<Shell live={new Live(caller.result)} />, document.body);
  }
  if (caller.error.code === "unauthorized") {
    forgetToken();
    return t("That token isn't known here.");
  }
  setTimeout(() => token() === given && enter(given, lasts), RETRY_MS);
  return t("The box doesn't answer.");
}

function SignIn({ refusal }: { refusal?: string }) {
  const [problem, setProblem] = useState(refusal);
  const submit = async (event: SubmitEvent) => {
    event.preventDefault();
    const form = new FormData(event.target as HTMLFormElement);
    // A whole link may be pasted too.
    const typed = String(form.get("token"))
      .trim()
      .replace(/^.*#token=/, "");
    setProblem(await enter(encodeURIComponent(typed), form.has("lasts")));
  };
  return (
    <form class="card sign-in" onSubmit={submit}>
      <h1>hermes-edge</h1>
      <label>
        {t("Token")}
        <input name="token" type="password" autocomplete="current-password" required />
      </label>
      <label class="check">
        <input name="lasts" type="checkbox" /> {t("Stay signed in on this device")}
      </label>
      <button type="submit" class="main">
        {t("Sign in")}
      </button>
      {problem && <Problem>{problem}</Problem>}
      <p class="quiet">
        {t("Make one on the box:")} <code>hermes-edge token create NAME --role operator</code>
      </p>
    </form>
  );
}

setLanguage(localStorage.getItem("language") ?? navigator.language);
document.documentElement.dataset.theme =
  localStorage.getItem("theme") ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
guardTaps();
// A link that differs only after its # doesn't load the page anew.
addEventListener("hashchange", () => isTokenLink() && location.reload());
// After a sign-out it must not slip into another token that the browser has.
const why = whySignedOut();
const found = why === null || isTokenLink() ? await findToken() : null;
const refusal = found === null ? (why ?? "") : await enter(found);
if (refusal !== undefined) render(<SignIn refusal={refusal} />, document.body);
