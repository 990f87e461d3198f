/* An EGL context without a window system, and the little of GL that tests need, without headers. */
#ifndef PTOP_TESTS_RECORD_INSTRUMENTED_SURFACELESS_H
#define PTOP_TESTS_RECORD_INSTRUMENTED_SURFACELESS_H

#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(condition) \
    ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), exit(1)))

enum {
    EGL_SURFACE_TYPE = 0x3033,
    EGL_PBUFFER_BIT = 1,
    EGL_NONE = 0x3038,
    EGL_RENDERABLE_TYPE = 0x3040,
    EGL_OPENGL_ES2_BIT = 4,
    EGL_OPENGL_BIT = 8,
    EGL_HEIGHT = 0x3056,
    EGL_WIDTH = 0x3057,
    EGL_CONTEXT_MAJOR_VERSION = 0x3098,
    EGL_CONTEXT_MINOR_VERSION = 0x30FB,
    EGL_OPENGL_ES_API = 0x30A0,
    EGL_OPENGL_API = 0x30A2,
    EGL_PLATFORM_SURFACELESS_MESA = 0x31DD,
    GL_TRIANGLES = 4,
    GL_INVALID_ENUM = 0x500,
    GL_BLEND = 0xBE2,
    GL_FLOAT = 0x1406,
    GL_ARRAY_BUFFER = 0x8892,
    GL_STATIC_DRAW = 0x88E4,
    GL_FRAGMENT_SHADER = 0x8B30,
    GL_VERTEX_SHADER = 0x8B31,
    GL_QUERY_BUFFER = 0x9192,
    GL_QUERY_BUFFER_BINDING = 0x9193,
};

static inline void *gl_function(const char *name) {
    static void *(*find)(const char *);
    if (!find) {
        void *egl = dlopen("libEGL.so.1", RTLD_NOW | RTLD_LOCAL);
        CHECK(egl);
        find = dlsym(egl, "eglGetProcAddress");
    }
    return find(name);
}

#define GL(result, name, ...) ((result(*)(__VA_ARGS__))gl_function(#name))

struct context {
    void *display, *surface, *context;
};

static inline void make_current(struct context it) {
    CHECK(GL(unsigned, eglMakeCurrent, void *, void *, void *, void *)(it.display, it.surface,
                                                                       it.surface, it.context));
}

/* From 3.2 on, a desktop context has the core profile. */
static inline struct context open_context(bool is_es, int major, int minor) {
    struct context it = {.display = GL(void *, eglGetPlatformDisplay, unsigned, void *,
                                       void *)(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL)};
    CHECK(GL(unsigned, eglInitialize, void *, int *, int *)(it.display, NULL, NULL));
    CHECK(GL(unsigned, eglBindAPI, unsigned)(is_es ? EGL_OPENGL_ES_API : EGL_OPENGL_API));
    const int wanted[] = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE,
                          is_es ? EGL_OPENGL_ES2_BIT : EGL_OPENGL_BIT, EGL_NONE},
              size[] = {EGL_WIDTH, 256, EGL_HEIGHT, 256, EGL_NONE},
              version[] = {EGL_CONTEXT_MAJOR_VERSION, major, EGL_CONTEXT_MINOR_VERSION, minor,
                           EGL_NONE};
    void *config;
    int count = 0;
    GL(unsigned, eglChooseConfig, void *, const int *, void **, int, int *)
    (it.display, wanted, &config, 1, &count);
    CHECK(count == 1);
    it.surface =
        GL(void *, eglCreatePbufferSurface, void *, void *, const int *)(it.display, config, size);
    it.context = GL(void *, eglCreateContext, void *, void *, void *,
                    const int *)(it.display, config, NULL, version);
    CHECK(it.surface && it.context);
    make_current(it);
    return it;
}

static inline void add_shader(unsigned program, unsigned kind, const char *source) {
    const unsigned shader = GL(unsigned, glCreateShader, unsigned)(kind);
    GL(void, glShaderSource, unsigned, int, const char **, int *)(shader, 1, &source, NULL);
    GL(void, glCompileShader, unsigned)(shader);
    GL(void, glAttachShader, unsigned, unsigned)(program, shader);
}

/* Each layer covers the surface with a slow shader. */
static inline void draw(int layers) {
    while (layers--)
        GL(void, glDrawArrays, unsigned, int, int)(GL_TRIANGLES, 0, 3);
}

static inline void finish(void) {
    GL(void, glFinish, void)();
}

static inline void prepare_drawing(void) {
    static const float corners[] = {-1, -1, 3, -1, -1, 3};
    const unsigned program = GL(unsigned, glCreateProgram, void)();
    add_shader(program, GL_VERTEX_SHADER,
               "#version 100\nattribute vec4 at; void main() { gl_Position = at; }");
    add_shader(
        program, GL_FRAGMENT_SHADER,
        "#version 100\nprecision highp float; void main() { float x = gl_FragCoord.x;"
        "for (int i = 0; i < 20; i++) x = sin(x + gl_FragCoord.y); gl_FragColor = vec4(x); }");
    GL(void, glLinkProgram, unsigned)(program);
    GL(void, glUseProgram, unsigned)(program);
    unsigned array, buffer;
    GL(void, glGenVertexArrays, int, unsigned *)(1, &array);
    GL(void, glBindVertexArray, unsigned)(array);
    GL(void, glGenBuffers, int, unsigned *)(1, &buffer);
    GL(void, glBindBuffer, unsigned, unsigned)(GL_ARRAY_BUFFER, buffer);
    GL(void, glBufferData, unsigned, long, const void *, unsigned)
    (GL_ARRAY_BUFFER, sizeof corners, corners, GL_STATIC_DRAW);
    GL(void, glVertexAttribPointer, unsigned, int, unsigned, bool, int, void *)
    (0, 2, GL_FLOAT, false, 0, NULL);
    GL(void, glEnableVertexAttribArray, unsigned)(0);
    GL(void, glEnable, unsigned)(GL_BLEND);
    /* The first one compiles the shader. */
    draw(1);
    finish();
}

#endif
