/* tests/end_to_end/captures.h: small captures whose every figure can be worked out by hand. */
#ifndef PTOP_TESTS_END_TO_END_CAPTURES_H
#define PTOP_TESTS_END_TO_END_CAPTURES_H

/* ProfileCaptures. The game's frame 2 is slow, and its frame 4 has only a skip. */
#define GAME "tests/end_to_end/data/game.json"
#define OVERFLOW "tests/end_to_end/data/overflow.json"
/* Gecko, with frames made of markers, and a hostile name on the thread "Decoder". */
#define BROWSER "tests/end_to_end/data/browser.json"

#endif
