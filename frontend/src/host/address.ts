// The page's address, which is the view. Streamlit hears of a change as it does of the Back button.
export type View = Record<string, string>;
/** Null takes a parameter out. */
export type Changes = Record<string, string | number | null>;

/** Fired on the window when Python may have changed the address. */
export const REWRITTEN = "ensy:address";

export const addressed = (): View => Object.fromEntries(new URLSearchParams(location.search));

export function travel(to: string | URL, how: "pushState" | "replaceState"): void {
  const url = new URL(to, location.href);
  for (const [name, value] of new URLSearchParams(location.search)) {
    if (isStreamlits(name) && !url.searchParams.has(name, value)) url.searchParams.append(name, value);
  }
  if (url.href === location.href) return;
  history[how](null, "", url);
  dispatchEvent(new PopStateEvent("popstate"));
}

/** The home page is "". */
export const isOn = (page: string) => new URL(`./${page}`, location.href).pathname === location.pathname;

export const isStreamlits = (name: string) => name === "embed" || name === "embed_options";

export function withChanges(changes: Changes): URL {
  const url = new URL(location.href);
  for (const [name, value] of Object.entries(changes)) {
    if (value === null) url.searchParams.delete(name);
    else url.searchParams.set(name, String(value));
  }
  return url;
}
