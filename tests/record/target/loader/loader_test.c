#include "tests/support/bytes.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "record/target/loader/loader.h"

static char *executable(struct ptop_text content) {
    char *path = scratch_file(content);
    assert_int_equal(chmod(path, 0755), 0);
    return path;
}

/* A program for this machine, with a loader unless that is NULL. */
static char *program_with(const char *loader, unsigned char class, uint64_t loader_at) {
    struct {
        Elf64_Ehdr header;
        Elf64_Phdr segments[2];
        Elf64_Dyn needed;
        char rest[8192];
    } file = {0};
    const int own = open("/proc/self/exe", O_RDONLY);
    assert_int_equal(read(own, &file.header, sizeof file.header), sizeof file.header);
    close(own);
    file.header.e_ident[EI_CLASS] = class;
    file.header.e_phoff = sizeof file.header;
    file.header.e_phnum = loader ? 2 : 1;
    file.segments[0] =
        (Elf64_Phdr){PT_DYNAMIC, .p_offset = sizeof file.header + sizeof file.segments};
    file.needed.d_tag = DT_NEEDED;
    if (loader) {
        file.segments[1] =
            (Elf64_Phdr){PT_INTERP, .p_offset = loader_at, .p_filesz = strlen(loader) + 1};
        memcpy((char *)&file + loader_at, loader, strlen(loader));
    }
    return executable((struct ptop_text){(const char *)&file, sizeof file});
}

static char *loader_of_version(const char *version, int padding) {
    return executable(ptop_text_of(
        format_text("%*sld.so (GNU libc) stable release version %s.\n....", padding, "", version)));
}

static enum ptop_obstacle obstacle_of(const char *path) {
    return ptop_find_obstacle((struct ptop_program){AT_FDCWD, path}, ptop_own_loader());
}

static enum ptop_obstacle obstacle_of_loader(const char *loader) {
    return obstacle_of(program_with(loader, ELFCLASS64, 200));
}

static void the_own_loader_is_usable(void **state) {
    assert_int_equal(obstacle_of("/proc/self/exe"), PTOP_NO_OBSTACLE);
}

static void another_loader_must_be_a_recent_glibc(void **state) {
#ifndef __GLIBC_MINOR__
    skip();
#else
    const char *same = format_text("2.%d", __GLIBC_MINOR__);
    /* The text may lie across two reads. */
    for (int padding = 1970; padding < 2050; padding++)
        assert_int_equal(obstacle_of_loader(loader_of_version(same, padding)), PTOP_NO_OBSTACLE);
    assert_int_equal(obstacle_of_loader(loader_of_version("2.100", 0)), PTOP_NO_OBSTACLE);
    const char *older = loader_of_version(format_text("2.%d", __GLIBC_MINOR__ - 1), 0);
    assert_int_equal(obstacle_of_loader(older), PTOP_HAS_OTHER_LIBC);
    assert_int_equal(obstacle_of(program_with(older, ELFCLASS64, 5000)), PTOP_HAS_OTHER_LIBC);
    assert_int_equal(obstacle_of_loader(executable(BYTES("musl libc"))), PTOP_HAS_OTHER_LIBC);
#endif
}

static void some_programs_have_no_loader_for_it(void **state) {
    assert_int_equal(obstacle_of(program_with(NULL, ELFCLASS64, 0)), PTOP_IS_STATIC);
    assert_int_equal(obstacle_of(program_with("/a", ELFCLASS32, 200)), PTOP_IS_FOR_OTHER_MACHINE);
    assert_int_equal(obstacle_of(executable(BYTES(ELFMAG))), PTOP_IS_FOR_OTHER_MACHINE);
    assert_int_equal(obstacle_of_loader(scratch_path()), PTOP_IS_MISSING);
}

static void a_script_is_judged_by_its_interpreter(void **state) {
    const char *path = program_with(NULL, ELFCLASS64, 0);
    for (int depth = 0; depth < 3; depth++) {
        path = executable(ptop_text_of(format_text("#! \t%s%s", path, depth ? " -x\n" : "")));
        assert_int_equal(obstacle_of(path), PTOP_IS_STATIC);
    }
    assert_int_equal(obstacle_of(executable(BYTES("true\n"))), obstacle_of("/bin/sh"));
    assert_int_equal(obstacle_of(executable(BYTES("#!\n"))), PTOP_IS_MISSING);
}

static void a_pipe_is_never_opened(void **state) {
    const char *path = scratch_path();
    assert_int_equal(mkfifo(path, 0700), 0);
    assert_int_equal(obstacle_of(path), PTOP_IS_MISSING);
}

static void a_program_is_found_by_the_path_or_a_descriptor(void **state) {
    const char *path = program_with(NULL, ELFCLASS64, 0), *name = strrchr(path, '/') + 1;
    const struct ptop_file_identity none = {0};
    const char *directories = format_text("/nowhere::%.*s", (int)(name - path), path);
    assert_int_equal(ptop_find_obstacle((struct ptop_program){AT_FDCWD, name, directories}, none),
                     PTOP_IS_STATIC);
    assert_int_equal(ptop_find_obstacle((struct ptop_program){AT_FDCWD, name, "/nowhere"}, none),
                     PTOP_IS_MISSING);
    const int file = open(path, O_RDONLY);
    assert_int_equal(ptop_find_obstacle((struct ptop_program){file, ""}, none), PTOP_IS_STATIC);
    assert_int_equal(close(file), 0);
}

static void another_users_setuid_program_is_privileged(void **state) {
    const char *path = program_with(NULL, ELFCLASS64, 0);
    assert_int_equal(chmod(path, 04755), 0);
    assert_int_equal(obstacle_of(path), PTOP_IS_STATIC);
    if (chown(path, getuid() + 1, (gid_t)-1) != 0)
        skip();
    assert_int_equal(chmod(path, 04755), 0);
    assert_int_equal(obstacle_of(path), PTOP_IS_PRIVILEGED);
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(the_own_loader_is_usable),
                                       TEST(another_loader_must_be_a_recent_glibc),
                                       TEST(some_programs_have_no_loader_for_it),
                                       TEST(a_script_is_judged_by_its_interpreter),
                                       TEST(a_pipe_is_never_opened),
                                       TEST(a_program_is_found_by_the_path_or_a_descriptor),
                                       TEST(another_users_setuid_program_is_privileged)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
