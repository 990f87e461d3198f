"""Counts names, and sorts scores."""


def count_names() -> int:
    counts: dict[str, int] = {}
    for number in range(1_000_000):
        name = f"name-{number * 7919 % 5000}"
        counts[name] = counts.get(name, 0) + 1
    return len(counts)


def median_score() -> int:
    scores = sorted(number * 7919 % 1_000_003 for number in range(400_000))
    return scores[len(scores) // 2]


print(count_names(), "names, median", median_score())
