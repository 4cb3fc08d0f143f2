/** Puts a key in a URL's query, in place of any value of that name. The rest keeps its exact encoding. */
export function setQueryKey(url: URL, name: string, value: string): void {
  const others = url.search
    .slice(1)
    .split("&")
    .filter((pair) => pair && !new URLSearchParams(pair).has(name));
  url.search = [...others, `${encodeURIComponent(name)}=${encodeURIComponent(value)}`].join("&");
}
