// Spends most of its time in the standard library, on behalf of two functions.
#include <algorithm>
#include <cstdio>
#include <map>
#include <string>
#include <vector>

static std::map<std::string, int> count_names() {
    std::map<std::string, int> counts;
    for (unsigned id = 0; id < 600000; id++)
        counts["name-" + std::to_string(id * 7919 % 5000)]++;
    return counts;
}

static unsigned median_score() {
    std::vector<unsigned> scores(1000000);
    unsigned state = 1;
    for (unsigned &score : scores)
        score = state = state * 1664525 + 1013904223;
    std::sort(scores.begin(), scores.end());
    return scores[scores.size() / 2];
}

int main() {
    std::printf("%zu names, median %u\n", count_names().size(), median_score());
}
