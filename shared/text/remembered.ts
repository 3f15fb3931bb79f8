const MAX_ENTRIES = 20_000;

/** What `make` gives for a key, kept in a cache that starts afresh when full, so a server's memory stays bounded. */
export function remembered<T>(cache: Map<string, T>, key: string, make: () => T): T {
  let value = cache.get(key);
  if (value === undefined) {
    value = make();
    if (cache.size >= MAX_ENTRIES) cache.clear();
    cache.set(key, value);
  }
  return value;
}
