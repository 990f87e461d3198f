// Counts names, and sorts scores.
function countNames() {
  const counts = new Map();
  for (let id = 0; id < 2000000; id++) {
    const name = `name-${(id * 7919) % 5000}`;
    counts.set(name, (counts.get(name) ?? 0) + 1);
  }
  return counts.size;
}

function medianScore() {
  const scores = new Uint32Array(1000000).map((_, id) => (id * 7919) % 1000003);
  return scores.sort()[scores.length / 2];
}

console.log(countNames(), "names, median", medianScore());
