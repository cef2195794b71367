/** `Map.groupBy`, which Node 20 lacks. No group is empty. */
export function groupBy<T, Key>(items: Iterable<T>, keyOf: (item: T) => Key): Map<Key, [T, ...T[]]> {
  const groups = new Map<Key, [T, ...T[]]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** The value under `key`, which is made on first use. */
export function cached<Key, T>(cache: Map<Key, T>, key: Key, make: () => T): T {
  const known = cache.get(key);
  if (known !== undefined && known !== null) return known;
  const value = make();
  cache.set(key, value);
  return value;
}

/** The first item of each key, in their order. */
export function firstOfEach<T>(items: Iterable<T>, keyOf: (item: T) => unknown): T[] {
  return [...groupBy(items, keyOf).values()].map(([first]) => first);
}
