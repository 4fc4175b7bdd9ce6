// The little arithmetic that the page does for itself. Whatever is a result comes from the program.

/**
 * In order of first appearance.
 * @template Item, Key
 * @param {Item[]} items @param {(item: Item) => Key} keyOf @returns {[Key, Item[]][]}
 */
export function groupBy(items, keyOf) {
  /** @type {Map<Key, Item[]>} */
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key)?.push(item);
  }
  return [...groups];
}

/**
 * Highest first.
 * @template Item
 * @param {Item[]} items @param {(item: Item) => number} score @param {number} most
 * @returns {Item[]}
 */
export function highest(items, score, most = Infinity) {
  return [...items].sort((a, b) => score(b) - score(a)).slice(0, most);
}

/** @param {Maybe[]} values @returns {number[]} */
export function known(values) {
  return values.flatMap((value) => (typeof value === "number" ? [value] : []));
}

/** @param {number[]} values @returns {number} */
export function total(values) {
  return values.reduce((sum, value) => sum + value, 0);
}

/**
 * Counts in even bins, each at its middle. The ends of the range fall inside.
 * @param {number[]} values @param {number} from @param {number} to @param {number} bins
 * @returns {{x: number, y: number}[]}
 */
export function histogram(values, from, to, bins) {
  const width = (to - from) / bins;
  const counts = Array.from({ length: bins }, (_, bin) => ({
    x: from + (bin + 0.5) * width,
    y: 0,
  }));
  for (const value of values) {
    counts[Math.max(0, Math.min(bins - 1, Math.floor((value - from) / width)))].y += 1;
  }
  return counts;
}

/**
 * At most so many, at even steps from the first to the last.
 * @template Item
 * @param {Item[]} items @param {number} most @returns {Item[]}
 */
export function evenlySpaced(items, most) {
  if (items.length <= most) return items;
  return Array.from(
    { length: most },
    (_, i) => items[Math.round((i * (items.length - 1)) / (most - 1))],
  );
}

/** @param {{low?: Maybe, high?: Maybe}} estimate @returns {{interval?: [number, number]}} */
export function intervalOf({ low, high }) {
  return low == null || high == null ? {} : { interval: [low, high] };
}
