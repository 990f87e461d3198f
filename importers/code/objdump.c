#include "importers/code/objdump.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/progress.h"
#include "importers/io/write_all.h"

enum { PATIENCE_S = 30, POLL_MS = 20, PIECE_BYTES = 1 << 16, OUTPUT_PER_BYTE = 128 };

static const char task[] = "running objdump";

static const struct processor {
    uint16_t machine;
    const char *cross_objdump; /* the usual name of an objdump for it on another processor */
} processors[] = {{EM_X86_64, "x86_64-linux-gnu-objdump"},
                  {EM_AARCH64, "aarch64-linux-gnu-objdump"}};

#if defined(__aarch64__)
enum { OWN_MACHINE = EM_AARCH64 };
#else
enum { OWN_MACHINE = EM_X86_64 };
#endif

struct run {
    const char *program;
    int input, output, messages; /* a file, a pipe and a file; -1 when closed */
    pid_t pid;
};

static bool fail_to_run(const char *program, int number, struct ptop_error *err) {
    if (number == ENOENT)
        return PTOP_FAIL(err, PTOP_E_READ, "objdump on the PATH, or named by $OBJDUMP",
                         "Install binutils, or set OBJDUMP to llvm-objdump.",
                         "cannot disassemble: %.200s is not installed (binutils has objdump)",
                         program);
    return PTOP_FAIL(err, PTOP_E_READ, "an objdump that can be run", "Check $OBJDUMP and the PATH.",
                     "cannot run %.200s: %s", program, strerror(number));
}

/* GNU's objdump could take the bare bytes, but LLVM's cannot. */
static bool write_elf(int file, const struct ptop_code_block *block) {
    static const char names[] = "\0.text\0.shstrtab";
    enum { TEXT = 1, NAMES, SECTIONS };
    struct {
        Elf64_Ehdr header;
        Elf64_Shdr sections[SECTIONS];
    } head = {.header = {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB,
                                     EV_CURRENT},
                         .e_type = ET_EXEC,
                         .e_machine = (uint16_t)block->machine,
                         .e_version = EV_CURRENT,
                         .e_shoff = sizeof head.header,
                         .e_ehsize = sizeof head.header,
                         .e_shentsize = sizeof(Elf64_Shdr),
                         .e_shnum = SECTIONS,
                         .e_shstrndx = NAMES},
              .sections = {[TEXT] = {.sh_name = 1,
                                     .sh_type = SHT_PROGBITS,
                                     .sh_flags = SHF_ALLOC | SHF_EXECINSTR,
                                     .sh_addr = block->base + block->address,
                                     .sh_offset = sizeof head,
                                     .sh_size = block->size},
                           [NAMES] = {.sh_name = sizeof "\0.text",
                                      .sh_type = SHT_STRTAB,
                                      .sh_offset = sizeof head + block->size,
                                      .sh_size = sizeof names}}};
    return ptop_write_all(file, (const char *)&head, sizeof head) == sizeof head &&
           ptop_write_all(file, block->bytes, block->size) == block->size &&
           ptop_write_all(file, names, sizeof names) == sizeof names;
}

/* Where ptop's own streams were closed, a new descriptor may have the number of one of them. */
static int above_streams(int descriptor) {
    if (descriptor < 0 || descriptor > STDERR_FILENO)
        return descriptor;
    const int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(descriptor);
    return moved;
}

/* Gives an errno, or 0. */
static int spawn(struct run *run, int output) {
    const char *const words[] = {run->program,         "-d",         "-z",
                                 "--no-show-raw-insn", "/dev/stdin", NULL};
    const int streams[] = {run->input, output, run->messages};
    posix_spawn_file_actions_t actions;
    int fault = posix_spawn_file_actions_init(&actions);
    if (fault)
        return fault;
    for (int i = 0; !fault && i <= STDERR_FILENO; i++)
        fault = posix_spawn_file_actions_adddup2(&actions, streams[i], i);
    if (!fault)
        fault = posix_spawnp(&run->pid, words[0], &actions, NULL, (char *const *)words, environ);
    posix_spawn_file_actions_destroy(&actions);
    run->pid = fault ? 0 : run->pid;
    return fault;
}

static bool start(struct run *run, const struct ptop_code_block *block,
                  const struct processor *processor, struct ptop_error *err) {
    const char *chosen = getenv("OBJDUMP");
    const bool is_chosen = chosen && *chosen;
    const char *usual = is_chosen ? chosen : "objdump";
    int ends[2];
    if ((run->input = above_streams(memfd_create("code", MFD_CLOEXEC))) < 0 ||
        (run->messages = above_streams(memfd_create("messages", MFD_CLOEXEC))) < 0 ||
        !write_elf(run->input, block) || pipe2(ends, O_CLOEXEC) != 0)
        return fail_to_run(usual, errno, err);
    run->output = ends[0];
    const int output = above_streams(ends[1]);
    run->program = processor->cross_objdump;
    int fault = is_chosen || processor->machine == OWN_MACHINE ? ENOENT : spawn(run, output);
    if (fault == ENOENT) {
        run->program = usual;
        fault = spawn(run, output);
    }
    close(output);
    return !fault || fail_to_run(run->program, fault, err);
}

static bool may_go_on(const struct run *run, int64_t deadline, struct ptop_error *err) {
    return ptop_progress_check(task, 0, 0, err) &&
           (ptop_now() < deadline ||
            PTOP_FAIL(err, PTOP_E_READ, "an objdump that ends", "Check $OBJDUMP and the PATH.",
                      "%.200s did not end within %d s", run->program, PATIENCE_S));
}

static bool read_output(struct run *run, size_t most, int64_t deadline, struct ptop_buffer *out,
                        struct ptop_error *err) {
    for (;;) {
        TRY(may_go_on(run, deadline, err) && ptop_buffer_reserve(out, PIECE_BYTES, err));
        if (poll(&(struct pollfd){.fd = run->output, .events = POLLIN}, 1, POLL_MS) <= 0)
            continue;
        const ssize_t got = read(run->output, out->at + out->len, PIECE_BYTES);
        if (got == 0 || (got < 0 && errno != EINTR))
            return true;
        out->len += (size_t)PTOP_MAX(got, 0);
        if (out->len > most)
            return PTOP_FAIL(err, PTOP_E_READ, "at most 128 bytes of text for each byte of code",
                             "Check $OBJDUMP and the PATH.", "%.200s printed too much",
                             run->program);
    }
}

/* Where SIGCHLD is ignored there is no status, and the output must speak for itself. */
static bool await(struct run *run, int64_t deadline, int *status, struct ptop_error *err) {
    while (waitpid(run->pid, status, WNOHANG) == 0) {
        TRY(may_go_on(run, deadline, err));
        poll(NULL, 0, 1);
    }
    run->pid = 0;
    return true;
}

static bool fail_with_message(const struct run *run, struct ptop_error *err) {
    char text[200];
    const ssize_t got = pread(run->messages, text, sizeof text, 0);
    struct ptop_text rest = ptop_text_trim((struct ptop_text){text, (size_t)PTOP_MAX(got, 0)}),
                     line = rest;
    ptop_text_split(&rest, '\n', &line);
    return PTOP_FAIL(err, PTOP_E_READ, "an objdump that knows the capture's processor",
                     "Set OBJDUMP to one that does, such as llvm-objdump.",
                     "%.200s could not disassemble the code%s%.*s", run->program,
                     line.len ? ": " : "", PTOP_TEXT_ARG(line));
}

static void end(const struct run *run) {
    if (run->pid) {
        kill(run->pid, SIGKILL);
        waitpid(run->pid, NULL, 0);
    }
    const int descriptors[] = {run->input, run->output, run->messages};
    for (size_t i = 0; i < PTOP_COUNT(descriptors); i++)
        if (descriptors[i] >= 0)
            close(descriptors[i]);
}

bool ptop_objdump(const struct ptop_code_block *block, struct ptop_instructions *out,
                  struct ptop_error *err) {
    *out = (struct ptop_instructions){0};
    const struct processor *processor = processors;
    while (processor->machine != block->machine)
        if (++processor == processors + PTOP_COUNT(processors))
            return PTOP_FAIL(err, PTOP_E_INCOMPATIBLE, "code for x86-64 or arm64",
                             "Use ptop source instead.",
                             "cannot disassemble code for ELF machine %u", block->machine);
    const int64_t deadline = ptop_now() + (int64_t)PATIENCE_S * PTOP_NS_PER_S;
    struct run run = {.input = -1, .output = -1, .messages = -1};
    struct ptop_buffer listing = {0};
    int status = 0;
    const bool ok = start(&run, block, processor, err) &&
                    read_output(&run, (size_t)block->size * OUTPUT_PER_BYTE + PIECE_BYTES, deadline,
                                &listing, err) &&
                    await(&run, deadline, &status, err) &&
                    ptop_instructions_parse(ptop_buffer_text(&listing),
                                            block->base + block->address, block->size, out, err) &&
                    ((status == 0 && out->len) || fail_with_message(&run, err));
    end(&run);
    ptop_buffer_free(&listing);
    return ok;
}
