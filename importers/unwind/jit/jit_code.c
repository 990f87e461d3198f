#include "importers/unwind/jit/jit_code.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/path.h"
#include "core/model/builder.h"
#include "core/model/recording/late_names.h"
#include "importers/symbols/jit_names.h"
#include "importers/symbols/origin.h"
#include "importers/unwind/jit/v8_leaf.h"

enum {
    MOST_UNNAMED = 1 << 17, /* addresses of one image; later ones share a location for good */
    LOOK_INTERVAL = 10 * PTOP_NS_PER_MS,
    FEWEST_CALLS_TO_ADVISE = 50,
};

enum runtime { NO_RUNTIME, NODE, JVM };

struct unnamed {
    uint64_t address, calls;
    ptop_location_id location; /* none once it is named */
};

struct ptop_jit_image {
    struct ptop_space *space;
    struct ptop_image image;
    enum runtime runtime;
    int64_t next_look; /* for the runtime, whose library may be loaded at any time */
    int memory; /* of a runtime, or -1. It stays with this program even if the pid is reused. */
    struct ptop_jvm *jvm;
    PTOP_ARRAY(struct unnamed) unnamed;
    struct ptop_map unnamed_rows; /* by address, plus one */
    uint64_t named_calls, unnamed_calls;
};

static void free_image(struct ptop_jit_image *image) {
    ptop_jvm_free(image->jvm);
    if (image->memory >= 0)
        close(image->memory);
    free(image->unnamed.at);
    ptop_map_free(&image->unnamed_rows);
    free(image);
}

void ptop_jit_code_free(struct ptop_jit_code *code) {
    for (uint32_t i = 0; i < code->images.len; i++)
        free_image(code->images.at[i]);
    free(code->images.at);
}

static enum runtime runtime_of(const struct ptop_module *module) {
    struct ptop_text name =
        ptop_text_of(module->object ? ptop_base_name(module->object->path) : "");
    if (ptop_text_strip_prefix(&name, "libjvm.so"))
        return JVM;
    return ptop_text_is(name, "node") || ptop_text_strip_prefix(&name, "libnode.so") ? NODE
                                                                                     : NO_RUNTIME;
}

static bool is_runtime(const struct ptop_module *module) {
    return runtime_of(module) != NO_RUNTIME;
}

static bool look_for_runtime(struct ptop_jit_image *image, const struct ptop_walk *walk,
                             struct ptop_error *err) {
    if (image->runtime != NO_RUNTIME || walk->moment.time < image->next_look)
        return true;
    image->next_look = walk->moment.time + LOOK_INTERVAL;
    const struct ptop_module *module = ptop_space_seek_module(image->space, is_runtime);
    image->runtime = module ? runtime_of(module) : NO_RUNTIME;
    if (!module || walk->machine != &ptop_x86_64 || !ptop_proc_is_ours())
        return true;
    char path[sizeof "/proc/-2147483648/mem"];
    snprintf(path, sizeof path, "/proc/%d/mem", (int)image->image.pid);
    image->memory = open(path, O_RDONLY | O_CLOEXEC);
    return image->runtime != JVM || ptop_jvm_open(image->memory, module, &image->jvm, err);
}

/* *out is NULL for a process that cannot be looked up. */
static bool find_image(const struct ptop_walk *walk, struct ptop_jit_image **out,
                       struct ptop_error *err) {
    struct ptop_jit_code *code = walk->jit_code;
    const struct ptop_image wanted = ptop_space_image(walk->moment.space);
    *out = NULL;
    if (walk->spaces->are_past || (!wanted.pid && !wanted.inner_pid))
        return true;
    for (uint32_t i = 0; !*out && i < code->images.len; i++)
        if (code->images.at[i]->image.number == wanted.number)
            *out = code->images.at[i];
    if (!*out) {
        TRY(PTOP_RESERVE(&code->images, (size_t)code->images.len + 1, err) &&
            PTOP_NEW(*out, 1, err));
        **out = (struct ptop_jit_image){.space = walk->moment.space, .image = wanted, .memory = -1};
        code->images.at[code->images.len++] = *out;
    }
    return look_for_runtime(*out, walk, err);
}

bool ptop_jit_code_jvm(const struct ptop_walk *walk, struct ptop_jvm **out,
                       struct ptop_error *err) {
    struct ptop_jit_image *image;
    TRY(find_image(walk, &image, err));
    *out = image ? image->jvm : NULL;
    return true;
}

bool ptop_jit_code_frameless_words(const struct ptop_walk *walk, const struct ptop_site *leaf,
                                   const struct ptop_registers *registers, int *words,
                                   struct ptop_error *err) {
    struct ptop_jit_image *image;
    *words = -1;
    if (walk->machine != &ptop_x86_64 || (leaf->module.object && runtime_of(&leaf->module) != NODE))
        return true;
    TRY(find_image(walk, &image, err));
    if (!image || image->runtime != NODE)
        return true;
    const char *name = NULL;
    TRY(leaf->module.object || ptop_space_name_code(walk->moment, leaf->address, &name, err));
    const int guess = leaf->module.object ? ptop_v8_builtin_words(&walk->stack, registers)
                      : name ? ptop_v8_script_words(image->memory, name, &walk->stack, registers)
                             : -1;
    uint64_t caller;
    name = NULL;
    TRY(guess < 0 ||
        !ptop_stack_copy_read(&walk->stack, ptop_sp(registers) + (unsigned)guess * sizeof caller,
                              sizeof caller, &caller) ||
        ptop_space_name_code(walk->moment, caller, &name, err));
    *words = name ? guess : -1;
    return true;
}

static bool add_unnamed(struct ptop_jit_code *code, struct ptop_jit_image *image,
                        const struct ptop_site *site, enum ptop_origin origin,
                        struct ptop_error *err) {
    struct ptop_profile *profile = code->profile;
    struct ptop_function function = {0};
    struct ptop_location location = {.address = ++code->unnamed_count};
    struct unnamed unnamed = {.address = site->address};
    return ptop_intern_string(profile, ptop_text_of(PTOP_UNKNOWN_FUNCTION), &function.name, err) &&
           ptop_intern_function(profile, &function, &location.function, err) &&
           ptop_intern_origin(profile, origin, &location.category, err) &&
           ptop_intern_location(profile, &location, &unnamed.location, err) &&
           PTOP_PUSH(&image->unnamed, err, unnamed);
}

static bool push_unnamed(struct ptop_jit_code *code, struct ptop_jit_image *image,
                         const struct ptop_site *site, ptop_stack_id *stack,
                         struct ptop_error *err) {
    const enum ptop_origin origin = site->module.end ? PTOP_ORIGIN_JIT : PTOP_ORIGIN_OTHER;
    uint32_t row = image ? ptop_map_get(&image->unnamed_rows, site->address) : 0;
    if (!row && image && image->unnamed.len < MOST_UNNAMED) {
        uint32_t *slot = ptop_map_slot(&image->unnamed_rows, site->address, err);
        TRY(slot && add_unnamed(code, image, site, origin, err));
        row = *slot = image->unnamed.len;
    }
    struct unnamed *unnamed = row ? &image->unnamed.at[row - 1] : NULL;
    if (!unnamed || !unnamed->location.i)
        return ptop_push_name(code->profile, PTOP_UNKNOWN_FUNCTION, origin, stack, err);
    unnamed->calls++;
    image->unnamed_calls++;
    return ptop_intern_stack(code->profile, *stack, unnamed->location, stack, err);
}

bool ptop_jit_code_push(const struct ptop_walk *walk, const struct ptop_site *site,
                        ptop_stack_id *stack, struct ptop_error *err) {
    struct ptop_profile *profile = walk->jit_code->profile;
    struct ptop_jit_image *image;
    TRY(find_image(walk, &image, err));
    if (image && site->java.is_known)
        return ptop_jvm_push(image->jvm, profile, site->address, site->java, walk->moment.time,
                             stack, err);
    const char *name;
    TRY(ptop_space_name_code(walk->moment, site->address, &name, err));
    if (!name)
        return push_unnamed(walk->jit_code, image, site, stack, err);
    if (walk->spaces->are_past) /* an imported name stays as it is spelled */
        return ptop_push_name(profile, name, PTOP_ORIGIN_JIT, stack, err);
    if (image)
        image->named_calls++;
    struct ptop_location location = {0};
    ptop_location_id id;
    return ptop_intern_jit_name(profile, ptop_text_of(name), &location, err) &&
           ptop_intern_location(profile, &location, &id, err) &&
           ptop_intern_stack(profile, *stack, id, stack, err);
}

static bool name_late(struct ptop_profile *profile, struct ptop_jit_image *image,
                      struct ptop_error *err) {
    /* Only the first look-up reads the map, which is then newer than this moment. */
    const struct ptop_moment moment = {.space = image->space, .time = ptop_now() - 1};
    const uint32_t first = profile->renamed.len;
    for (uint32_t i = 0; i < image->unnamed.len; i++) {
        struct unnamed *unnamed = &image->unnamed.at[i];
        const char *name = NULL;
        TRY(!unnamed->location.i || ptop_space_name_code(moment, unnamed->address, &name, err));
        if (!name)
            continue;
        struct ptop_location named = {0};
        TRY(ptop_intern_jit_name(profile, ptop_text_of(name), &named, err) &&
            ptop_rename_location(profile, unnamed->location, named.function, named.category, err));
        unnamed->location.i = 0;
        image->named_calls += unnamed->calls;
        image->unnamed_calls -= unnamed->calls;
    }
    return ptop_recolor_renamed(profile, first, err);
}

static bool advise(struct ptop_jit_code *code, const struct ptop_jit_image *image,
                   struct ptop_error *err) {
    const uint64_t calls = image->named_calls + image->unnamed_calls;
    const bool is_lacking =
        image->runtime == JVM ? !image->jvm : image->runtime == NODE && !image->named_calls;
    if (!is_lacking || calls < FEWEST_CALLS_TO_ADVISE || code->advised & 1u << image->runtime)
        return true;
    code->advised |= 1u << image->runtime;
    if (image->runtime == NODE)
        return ptop_add_warning(code->profile, err,
                                "process %d does not name its JavaScript functions; restart it as "
                                "node --perf-basic-prof --interpreted-frames-native-stack",
                                (int)image->image.pid);
    if (PTOP_OWN_MACHINE->elf_machine != EM_X86_64)
        return ptop_add_warning(code->profile, err,
                                "on this processor, the Java stacks of process %d are whole only "
                                "if it was started with -XX:+PreserveFramePointer",
                                (int)image->image.pid);
    return ptop_add_warning(code->profile, err,
                            "the JVM in process %d cannot be read, so only its perf map names Java "
                            "methods; record it as root, or restart it with "
                            "-XX:+PreserveFramePointer for whole stacks",
                            (int)image->image.pid);
}

bool ptop_jit_code_name_late(struct ptop_jit_code *code, struct ptop_error *err) {
    for (uint32_t i = 0; i < code->images.len; i++)
        TRY(name_late(code->profile, code->images.at[i], err) &&
            advise(code, code->images.at[i], err));
    return true;
}

bool ptop_jit_code_end_image(struct ptop_jit_code *code, uint32_t number, struct ptop_error *err) {
    for (uint32_t i = 0; i < code->images.len; i++) {
        struct ptop_jit_image *image = code->images.at[i];
        if (image->image.number != number)
            continue;
        const bool ok = name_late(code->profile, image, err) && advise(code, image, err);
        code->images.at[i] = code->images.at[--code->images.len];
        free_image(image);
        return ok;
    }
    return true;
}

int32_t ptop_jit_code_next_unread_jvm(const struct ptop_jit_code *code, uint32_t *row) {
    while (*row < code->images.len) {
        const struct ptop_jit_image *image = code->images.at[(*row)++];
        if (image->runtime == JVM && !image->jvm)
            return image->image.pid;
    }
    return 0;
}
