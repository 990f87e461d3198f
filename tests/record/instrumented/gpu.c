/* usage: gpu SCENE gl|es MAJOR MINOR. GPU zones and swaps, for tests/record/target/gl/gpu_test.py.
 */
#include <ptop.h>
#include <string.h>
#include <unistd.h>

#include "tests/record/instrumented/surfaceless.h"

static bool is_es;
static int major, minor;

static struct context new_context(void) {
    return open_context(is_es, major, minor);
}

static void swap(struct context it) {
    CHECK(GL(unsigned, eglSwapBuffers, void *, void *)(it.display, it.surface));
}

static unsigned gl_error(void) {
    return GL(unsigned, glGetError, void)();
}

static void draw_scene(ptop_gpu *gpu) {
    PTOP_ZONE("issue");
    PTOP_GPU_ZONE(gpu, "scene");
    {
        PTOP_GPU_ZONE(gpu, "light");
        draw(1);
    }
    PTOP_GPU_ZONE(gpu, "heavy");
    draw(8);
}

static void timed(void) {
    const struct context context = new_context();
    prepare_drawing();
    ptop_gpu *gpu = ptop_gpu_open_gl();
    swap(context);
    for (int frame = 0; frame < 6; frame++) {
        usleep(20000);
        {
            PTOP_ZONE("render");
            draw_scene(gpu);
            ptop_gpu_collect(gpu);
            finish();
        }
        usleep(20000);
        swap(context);
    }
    ptop_gpu_close(gpu);
}

static void empty_zones(ptop_gpu *gpu, const char *name, int count) {
    while (count--) {
        ptop_gpu_zone_begin(gpu, ptop_id_of(name));
        ptop_gpu_zone_end(gpu);
    }
}

static void plain(void) {
    new_context();
    ptop_gpu *gpu = ptop_gpu_open_gl();
    empty_zones(gpu, "plain", 3);
    puts(gpu ? "timed" : "not timed");
    ptop_gpu_close(gpu);
}

static void no_context(void) {
    CHECK(!ptop_gpu_open_gl() && !dlerror());
    CHECK(!dlopen("libEGL.so.1", RTLD_LAZY | RTLD_NOLOAD));
    const struct context context = new_context();
    make_current((struct context){.display = context.display});
    CHECK(!ptop_gpu_open_gl());
    make_current(context);
}

static void state(void) {
    new_context();
    unsigned buffer;
    int bound = 0;
    GL(void, glGenBuffers, int, unsigned *)(1, &buffer);
    GL(void, glBindBuffer, unsigned, unsigned)(GL_QUERY_BUFFER, buffer);
    for (int has_error = 0; has_error < 2; has_error++) {
        if (has_error)
            GL(void, glEnable, unsigned)(0);
        ptop_gpu *gpu = ptop_gpu_open_gl();
        ptop_gpu_zone_end(gpu);
        empty_zones(gpu, "kept", 1);
        finish();
        ptop_gpu_collect(gpu);
        ptop_gpu_zone_begin(gpu, ptop_id_of("left open"));
        ptop_gpu_close(gpu);
        CHECK(gl_error() == (has_error ? GL_INVALID_ENUM : 0));
    }
    GL(void, glGetIntegerv, unsigned, int *)(GL_QUERY_BUFFER_BINDING, &bound);
    CHECK(bound == (int)buffer && !GL(bool, glIsQuery, unsigned)(1));
}

/* Loses one zone at its begin, and two at their ends. */
static void contexts(void) {
    const struct context first = new_context();
    ptop_gpu *first_gpu = ptop_gpu_open_gl();
    empty_zones(first_gpu, "first", 2);
    ptop_gpu_zone_begin(first_gpu, ptop_id_of("lost"));
    empty_zones(first_gpu, "lost", 1);
    const struct context second = new_context();
    ptop_gpu *second_gpu = ptop_gpu_open_gl();
    ptop_gpu_zone_end(first_gpu);
    empty_zones(first_gpu, "lost", 1);
    empty_zones(second_gpu, "second", 4);
    ptop_gpu_collect(first_gpu);
    CHECK(gl_error() == 0);
    make_current(first);
    ptop_gpu_close(first_gpu);
    CHECK(gl_error() == 0);
    make_current(second);
    ptop_gpu_close(second_gpu);
}

static void flood(void) {
    new_context();
    ptop_gpu *gpu = ptop_gpu_open_gl();
    {
        PTOP_GPU_ZONE(gpu, "outer");
        empty_zones(gpu, "inner", 8200);
    }
    finish();
    empty_zones(gpu, "after", 100);
    ptop_gpu_close(gpu);
}

/* Five frames of its own, with two swaps in each. */
static void own_frames(void) {
    const struct context context = new_context();
    swap(context);
    for (uint64_t id = 1; id <= 9; id += 2) {
        ptop_frame_begin(id);
        swap(context);
        swap(context);
        ptop_frame_end();
    }
    swap(context);
    swap(context);
}

static void bounded(void) {
    static const char *const phases[] = {"draw"};
    ptop_artifact *capture;
    new_context();
    ptop_gpu *gpu = ptop_gpu_open_gl();
    CHECK(!ptop_catalog_register(PTOP_RENDER, phases, 1, NULL));
    CHECK(!ptop_capture_start(1, 100, PTOP_DETAIL_NESTED) && !ptop_frame_begin(1));
    CHECK(!ptop_phase_begin(PTOP_RENDER, ptop_id_of("draw"), PTOP_DETAIL_OWNER));
    empty_zones(gpu, "draw", 3);
    ptop_gpu_close(gpu);
    CHECK(!ptop_phase_end(ptop_id_of("draw")) && !ptop_frame_end());
    CHECK(!ptop_capture_finish(&capture));
    const ptop_summary *summary = ptop_artifact_summary(capture);
    printf("%s %d\n", summary->status, (int)summary->retained_events);
    ptop_artifact_free(capture);
}

/* The next two are for tests/record/target/gl/data/fake_egl.c, whose context is always current. */
static void late(void) {
    gl_error();
    ptop_gpu *gpu = ptop_gpu_open_gl();
    {
        PTOP_ZONE("later");
        {
            PTOP_ZONE("first 30 ms");
            ptop_gpu_zone_begin(gpu, ptop_id_of("work"));
            usleep(30000);
        }
        usleep(70000);
        ptop_gpu_zone_end(gpu);
        ptop_gpu_collect(gpu);
        usleep(30000);
    }
    usleep(50000);
    ptop_gpu_close(gpu);
}

static void jump(void) {
    gl_error();
    ptop_gpu *gpu = ptop_gpu_open_gl();
    empty_zones(gpu, "before", 2);
    finish();
    empty_zones(gpu, "after", 1);
    usleep(40000);
    ptop_gpu_close(gpu);
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*run)(void);
    } scenes[] = {
        {"timed", timed},       {"plain", plain}, {"no_context", no_context}, {"state", state},
        {"contexts", contexts}, {"flood", flood}, {"own_frames", own_frames}, {"bounded", bounded},
        {"late", late},         {"jump", jump}};
    CHECK(argc == 5);
    is_es = strcmp(argv[2], "es") == 0;
    major = atoi(argv[3]);
    minor = atoi(argv[4]);
    for (size_t i = 0; i < sizeof scenes / sizeof *scenes; i++)
        if (strcmp(argv[1], scenes[i].name) == 0)
            scenes[i].run();
    CHECK(gl_error() == 0);
    return 0;
}
