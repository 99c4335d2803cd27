/** @param {number} first @param {number} count */
export function range(first, count) {
  return Array.from({ length: count }, (_, step) => first + step);
}

/** @param {number[]} numbers */
export function sum(numbers) {
  return numbers.reduce((total, number) => total + number, 0);
}

/** @param {number[]} numbers */
export function sorted(numbers) {
  return numbers.toSorted((a, b) => a - b);
}

/** @param {number[]} numbers */
export function rises(numbers) {
  return numbers.every((number, place) => place === 0 || number > at(numbers, place - 1));
}

/** @template Item @param {Item[]} items @param {number} place @returns {Item} */
export function at(items, place) {
  const item = items.at(place);
  if (item === undefined) throw new RangeError(`A list of ${items.length} has no place ${place}.`);
  return item;
}
