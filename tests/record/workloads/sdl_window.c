/* Swaps an SDL2 window 31 times, which makes 30 frames; the 10th takes 300 ms longer. SDL opens
 * the GL library itself, and finds its functions by name. The output says which one it took. */
#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

enum { INIT_VIDEO = 0x20, WINDOW_OPENGL = 2 };

int main(void) {
    void *sdl = dlopen("libSDL2-2.0.so.0", RTLD_NOW | RTLD_LOCAL);
    if (!sdl)
        return 1;
    int (*init)(unsigned) = dlsym(sdl, "SDL_Init");
    void *(*new_window)(const char *, int, int, int, int, unsigned) =
        dlsym(sdl, "SDL_CreateWindow");
    void *(*new_context)(void *) = dlsym(sdl, "SDL_GL_CreateContext");
    void (*swap)(void *) = dlsym(sdl, "SDL_GL_SwapWindow");
    const char *(*error)(void) = dlsym(sdl, "SDL_GetError");

    void *window = init(INIT_VIDEO) == 0 ? new_window("", 0, 0, 64, 64, WINDOW_OPENGL) : NULL;
    if (!window || !new_context(window)) {
        fprintf(stderr, "%s\n", error());
        return 1;
    }
    for (int swaps = 0; swaps <= 30; swaps++) {
        usleep(swaps == 10 ? 300000 : 0);
        swap(window);
    }
    void *egl = dlopen("libEGL.so.1", RTLD_NOW | RTLD_NOLOAD);
    void *(*egl_context)(void) = egl ? dlsym(egl, "eglGetCurrentContext") : NULL;
    puts(egl_context && egl_context() ? "EGL" : "GLX");
    return 0;
}
