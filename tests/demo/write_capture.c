/* Writes the ProfileCapture that `make demo` opens: ten seconds of a made-up game. It stutters
 * whenever its scripts collect garbage, and once to compile a shader. Every run is the same. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "core/base/array.h"

enum { FRAME_COUNT = 600, FRAME_PERIOD_US = 16667, COLLECTION_PERIOD = 140, SHADER_FRAME = 377 };

enum cached { STEADY, GROWS_WITH_CROWD, COLLECTS, COMPILES, SKIPS_OFF_SCREEN };

struct phase {
    const char *source, *name;
    uint32_t depth;
    int32_t self_us;
    enum cached cached;
};

/* Depth first, in the order in which they run. */
static const struct phase phases[] = {
    {"app", "frame", 0, 60, STEADY},
    {"app", "input", 1, 140, STEADY},
    {"app", "update", 1, 180, STEADY},
    {"app", "physics", 2, 210, STEADY},
    {"app", "find-contacts", 3, 650, GROWS_WITH_CROWD},
    {"app", "solve-constraints", 3, 900, GROWS_WITH_CROWD},
    {"app", "scripts", 2, 1100, STEADY},
    {"app", "find-paths", 3, 420, GROWS_WITH_CROWD},
    {"app", "collect-garbage", 3, 21000, COLLECTS},
    {"app", "animation", 2, 780, GROWS_WITH_CROWD},
    {"app", "draw", 1, 90, STEADY},
    {"render", "cull", 2, 520, GROWS_WITH_CROWD},
    {"render", "shadow-pass", 2, 1150, STEADY},
    {"render", "main-pass", 2, 1900, STEADY},
    {"render", "compile-shader", 3, 38000, COMPILES},
    {"render", "water", 3, 700, SKIPS_OFF_SCREEN},
    {"render", "post-process", 2, 610, STEADY},
};

struct game {
    uint32_t frame, random;
    int64_t now_us;
    uint64_t record_count;
    struct {
        const struct phase *phase;
        int64_t start_us;
    } open[PTOP_COUNT(phases)];
    uint32_t depth;
};

static bool runs(const struct game *game, const struct phase *phase) {
    switch (phase->cached) {
    case COLLECTS:
        return game->frame % COLLECTION_PERIOD == 0;
    case COMPILES:
        return game->frame == SHADER_FRAME;
    case SKIPS_OFF_SCREEN:
        return game->frame >= SHADER_FRAME;
    default:
        return true;
    }
}

static int64_t self_time(struct game *game, const struct phase *phase) {
    game->random = game->random * 1664525 + 1013904223;
    int64_t percent = 88 + (game->random >> 16) % 25;
    if (phase->cached == GROWS_WITH_CROWD)
        percent += PTOP_MIN(game->frame, FRAME_COUNT - game->frame) / 3;
    return phase->self_us * percent / 100;
}

static void begin_record(struct game *game, const char *kind, const struct phase *phase) {
    printf("%s\n{\"kind\":\"%s\",\"source\":\"%s\",\"frameId\":%" PRIu32 ",\"phase\":\"%s\"",
           game->record_count++ ? "," : "", kind, phase->source, game->frame, phase->name);
}

static void close_down_to(struct game *game, uint32_t depth) {
    while (game->depth > depth) {
        const int64_t start_us = game->open[--game->depth].start_us;
        begin_record(game, "phase", game->open[game->depth].phase);
        if (game->depth > 0) {
            const struct phase *parent = game->open[game->depth - 1].phase;
            printf(",\"parentSource\":\"%s\",\"parentPhase\":\"%s\"", parent->source, parent->name);
        }
        printf(",\"startMicros\":%" PRId64 ",\"endMicros\":%" PRId64 ",\"durationMicros\":%" PRId64
               "}",
               start_us, game->now_us, game->now_us - start_us);
    }
}

static void play_frame(struct game *game) {
    for (const struct phase *phase = phases; phase < phases + PTOP_COUNT(phases); phase++) {
        close_down_to(game, phase->depth);
        if (runs(game, phase)) {
            game->open[game->depth].phase = phase;
            game->open[game->depth++].start_us = game->now_us;
            game->now_us += self_time(game, phase);
        } else if (phase->cached == SKIPS_OFF_SCREEN) {
            begin_record(game, "skip", phase);
            printf(",\"reason\":\"not on screen\"}");
        }
    }
    close_down_to(game, 0);
    game->now_us += FRAME_PERIOD_US - game->now_us % FRAME_PERIOD_US;
}

static void print_catalog(const char *source) {
    const char *separator = "";
    printf("\"%s\":[", source);
    for (const struct phase *phase = phases; phase < phases + PTOP_COUNT(phases); phase++) {
        if (strcmp(phase->source, source) == 0) {
            printf("%s\"%s\"", separator, phase->name);
            separator = ",";
        }
    }
    printf("]");
}

int main(void) {
    printf(
        "{\"schemaVersion\":\"1.0\",\"captureId\":\"capture-0001\",\"timeUnit\":\"microseconds\","
        "\n\"frameLimit\":%d,\"eventLimit\":100000,\n\"phaseCatalog\":{",
        FRAME_COUNT);
    print_catalog("app");
    printf(",");
    print_catalog("render");
    printf("},\n\"records\":[");
    struct game game = {0};
    for (game.frame = 1; game.frame <= FRAME_COUNT; game.frame++)
        play_frame(&game);
    printf("],\n\"completeness\":{\"status\":\"complete\",\"retainedEventCount\":%" PRIu64
           ",\"droppedEventCount\":0}}\n",
           game.record_count);
    return fflush(stdout) != 0 || ferror(stdout);
}
