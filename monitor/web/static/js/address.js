// The address holds the view. All pages sit side by side, so relative links work behind any proxy.

export function link(path, parameters = {}) {
  const query = new URLSearchParams();
  for (const [name, values] of Object.entries(parameters)) {
    for (const value of [values].flat()) {
      if (value != null && value !== "" && value !== false) query.append(name, value);
    }
  }
  return String(query) ? `${path}?${query}` : path;
}

export function view() {
  return Object.fromEntries(new URLSearchParams(location.search));
}

/** Changes the view. The browser's Back button undoes it, unless `replace` is set. */
export function setView(changes, { replace = false } = {}) {
  const address = link(location.pathname, { ...view(), ...changes });
  history[replace ? "replaceState" : "pushState"](null, "", address);
}
