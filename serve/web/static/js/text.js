// The server counts code points. A JavaScript string counts UTF-16 units, two for 😀 or 𠮷.

/** Returns `slice(start, end)` over `text`, with offsets in code points. */
export function slicer(text) {
  const characters = Array.from(text);
  return (start, end) => characters.slice(start, end).join("");
}

export function countCodePoints(text) {
  let count = 0;
  for (const _ of text) count += 1;
  return count;
}

export function percent(fraction) {
  if (fraction > 0 && fraction < 0.001) return "<0.1%";
  if (fraction >= 0.995) return ">99%"; // A model is never certain.
  return `${(100 * fraction).toFixed(fraction > 0 && fraction < 0.0995 ? 1 : 0)}%`;
}
