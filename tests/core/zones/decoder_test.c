#include "tests/support/fixture.h"

#include "core/zones/decoder.h"

/* A recorded program can write anything over its ring. */
static void scribbled_words_give_orderly_events(void **state) {
    uint64_t seed = 1, words[256], zones = 0;
    struct ptop_decoder decoder = {0};
    for (int round = 0; round < 2000; round++) {
        for (size_t i = 0; i < PTOP_COUNT(words); i++) {
            seed = seed * 6364136223846793005u + 1442695040888963407u;
            /* Small values make events that are well formed often enough. */
            words[i] = round % 2 ? seed >> 7 | seed << 57
                                 : (seed & ~UINT64_C(0xFFFFFFFF)) | (seed >> 40 & 0x3F);
        }
        ptop_decoder_feed(&decoder, words, PTOP_COUNT(words));
        int64_t last = decoder.now;
        for (struct ptop_event event;
             ptop_decoder_next(&decoder, &event, &test_error) == PTOP_DECODED_EVENT;) {
            assert_true(event.time >= last);
            last = event.time;
            if (event.type == PTOP_EVENT_END) {
                assert_in_range(event.zone->nested, 0, event.time - event.zone->start);
                zones++;
            } else if (event.type == PTOP_EVENT_MESSAGE) {
                assert_true(event.text.at + event.text.len <=
                            (const char *)(words + PTOP_COUNT(words)));
            }
        }
    }
    assert_true(zones > 1000 && decoder.damaged > 1000);
    ptop_decoder_free(&decoder);
}

static void a_begin_that_is_too_deep_is_passed_over(void **state) {
    const uint64_t begin = ptop_word(PTOP_WORD_BEGIN, 1, 0),
                   words[] = {begin, ptop_word(PTOP_WORD_END, 1, 0)};
    struct ptop_decoder decoder = {0};
    struct ptop_event event;
    for (uint32_t depth = 0; depth < PTOP_DEEPEST_ZONE; depth++) {
        ptop_decoder_feed(&decoder, &begin, 1);
        assert_int_equal(ptop_decoder_next(&decoder, &event, &test_error), PTOP_DECODED_EVENT);
    }
    ptop_decoder_feed(&decoder, words, PTOP_COUNT(words));
    assert_int_equal(ptop_decoder_next(&decoder, &event, &test_error), PTOP_DECODED_EVENT);
    assert_int_equal(event.type, PTOP_EVENT_END);
    assert_int_equal(decoder.cut_short, 1);
    ptop_decoder_free(&decoder);
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(scribbled_words_give_orderly_events),
                                       TEST(a_begin_that_is_too_deep_is_passed_over)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
