/* The program that `make demo` records: it ranks the words of a made-up book, a chapter a frame,
 * for two seconds. It has two faults to find. Its hash reads only a word's first letter, so most of
 * every frame goes to compare_words under find_entry. And now and then it stutters, because it
 * rebuilds its whole index at once. */
#include <ptop.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

enum { VOCABULARY = 4000, CHAPTER_WORDS = 8000, WORD_BYTES = 8, BUCKETS = 8192, SECONDS = 2 };
enum { CHAPTERS_BETWEEN_INDEXES = 100 };

struct entry {
    char word[WORD_BYTES];
    unsigned count, place_in_index;
    struct entry *next;
};

static char chapter[CHAPTER_WORDS][WORD_BYTES];
static struct entry entries[VOCABULARY], *buckets[BUCKETS], *ranking[VOCABULARY];
static size_t entry_count;

static unsigned random_below(unsigned limit) {
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (unsigned)(state >> 33) % limit;
}

static void spell_word(char *word, unsigned number) {
    memset(word, 0, WORD_BYTES);
    for (number++; number; number = (number - 1) / 26)
        *word++ = (char)('a' + (number - 1) % 26);
}

static void read_chapter(void) {
    PTOP_ZONE("read");
    for (size_t i = 0; i < CHAPTER_WORDS; i++)
        spell_word(chapter[i], random_below(1 + random_below(VOCABULARY)));
}

static unsigned hash_word(const char *word) {
    return (unsigned char)word[0] % BUCKETS;
}

/* Not strcmp, whose variants have no names where libc's debug files are missing. */
__attribute__((noinline)) static int compare_words(const char *left, const char *right) {
    while (*left && *left == *right) {
        left++;
        right++;
    }
    return *left - *right;
}

static struct entry *find_entry(const char *word) {
    struct entry **link = &buckets[hash_word(word)];
    while (*link && compare_words((*link)->word, word) != 0)
        link = &(*link)->next;
    if (!*link) {
        *link = ranking[entry_count] = &entries[entry_count];
        memcpy(entries[entry_count++].word, word, WORD_BYTES);
    }
    return *link;
}

static void count_words(void) {
    PTOP_ZONE("count");
    for (size_t i = 0; i < CHAPTER_WORDS; i++)
        find_entry(chapter[i])->count++;
}

static void rank_words(void) {
    PTOP_ZONE("rank");
    for (size_t i = 1; i < entry_count; i++) {
        struct entry *rising = ranking[i];
        size_t place = i;
        for (; place > 0 && ranking[place - 1]->count < rising->count; place--)
            ranking[place] = ranking[place - 1];
        ranking[place] = rising;
    }
}

static void rebuild_index(void) {
    PTOP_ZONE("rebuild index");
    for (size_t i = 0; i < entry_count; i++) {
        entries[i].place_in_index = 0;
        for (size_t other = 0; other < entry_count; other++)
            entries[i].place_in_index += compare_words(entries[other].word, entries[i].word) < 0;
    }
}

int main(void) {
    unsigned chapters = 0;
    ptop_frame_mark();
    do {
        read_chapter();
        count_words();
        rank_words();
        if (++chapters % CHAPTERS_BETWEEN_INDEXES == 0)
            rebuild_index();
        ptop_plot("different words", (double)entry_count);
        ptop_frame_mark();
    } while (clock() < SECONDS * CLOCKS_PER_SEC);
    printf("%u chapters, %zu different words; the commonest is \"%s\", number %u in the index\n",
           chapters, entry_count, ranking[0]->word, ranking[0]->place_in_index + 1);
    return 0;
}
