// On every page, and draws nothing: it holds the address to what Python drew, and tells Python whose browser this is.
import "./host/fonts";
import { addressed, isOn, isStreamlits, REWRITTEN, travel, withChanges } from "./host/address";

interface News {
  /** The path of the page that this run draws. */
  page: string;
  /** The view that it draws, and the addresses that it stands in for, such as an old spelling. */
  query?: string;
  replaces?: string[];
  /** The links of the talk in the address. */
  slides?: string[];
  /** A page to go to. */
  link?: string;
  secret: string;
  introduced: boolean;
}

const STORE = "ensy.browser";
const PATIENCE = 500; // milliseconds
const TURNING = 10_000; // that a change of page may take
let timer = 0;
let leaving = { path: "", until: 0 };
let travelled = false; // and nothing has been clicked since

addEventListener("popstate", () => {
  clearTimeout(timer); // a run for the new address is on its way
  leaving.until = 0;
  travelled = true;
});
// The menu changes the address only once its page runs. Asking for a run before then would undo the click.
const noteLink = ({ target }: Event) => {
  travelled = false;
  const link = target instanceof Element && target.closest("a");
  if (link && link.pathname !== location.pathname)
    leaving = { path: location.pathname, until: Date.now() + TURNING };
};
addEventListener("click", noteLink, true);

// Streamlit makes an entry for the page that runs, even for a late run of one that Back has left.
const push = history.pushState.bind(history);
history.pushState = (state, title, url) => {
  const late =
    travelled && state !== null && new URL(url ?? "", location.href).pathname !== location.pathname;
  if (!late) push(state, title, url);
};

const STEPS: Record<string, number> = { ArrowRight: 1, PageDown: 1, ArrowLeft: -1, PageUp: -1 };
let slides: string[] = [];

/** L, for lecture, presents and Escape ends it. In a talk, the arrow keys and a clicker's keys step through it. */
function onKey(event: KeyboardEvent): void {
  const [target] = event.composedPath();
  const typing =
    target instanceof Element &&
    target.matches("textarea, select, input:not([type=range], [type=checkbox], [type=radio])");
  const { present, talk, slide } = addressed();
  if (typing || event.ctrlKey || event.metaKey || event.altKey || present === "framed") return;
  if (event.key === "l" || (present && event.key === "Escape"))
    travel(withChanges({ present: present ? null : "true", slide: null }), "pushState");
  else if (present && talk && event.key in STEPS) {
    const next = (Number(slide) || 0) + STEPS[event.key];
    if (slides[next - 1])
      travel(`${slides[next - 1]}&${new URLSearchParams({ present, talk, slide: `${next}` })}`, "pushState");
    event.preventDefault();
    event.stopPropagation();
  }
}
addEventListener("keydown", onKey, true);

function isAt(query = ""): boolean {
  const [here, there] = [location.search, query].map((text) => {
    const parameters = new URLSearchParams(
      [...new URLSearchParams(text)].filter(([name]) => !isStreamlits(name)),
    );
    parameters.sort();
    return parameters.toString();
  });
  return here === there;
}

/** Python may have completed the address. If they differ otherwise for long, a message crossed the Back button. */
function agree(news: News, waited: boolean): void {
  clearTimeout(timer);
  if (isAt(news.query)) dispatchEvent(new Event(REWRITTEN));
  else if (news.replaces?.some(isAt))
    travel(`${location.pathname}${news.query && `?${news.query}`}`, "replaceState");
  else if (waited && (location.pathname !== leaving.path || Date.now() > leaving.until))
    dispatchEvent(new PopStateEvent("popstate"));
  else timer = setTimeout(() => agree(news, true), PATIENCE);
}

/** localStorage throws in some private windows. Uploads then last as long as the visit. */
function secretOr(offered: string): string {
  try {
    if (!localStorage.getItem(STORE)) localStorage.setItem(STORE, offered);
    return localStorage.getItem(STORE) ?? offered;
  } catch {
    return offered;
  }
}

export function render(component: {
  data: News;
  setStateValue(name: string, value: string): void;
}): () => void {
  const { data } = component;
  slides = data.slides ?? slides;
  if (data.link) travel(data.link, "pushState");
  else if (isOn(data.page)) agree(data, false);
  if (!data.introduced) component.setStateValue("secret", secretOr(data.secret));
  return () => {};
}
