#include "core/python/writer.h"

#include "core/base/array.h"
#include "core/python/objects.h"

enum {
    LARGEST_ITEM =
        sizeof(struct ptop_python_item) + PTOP_PYTHON_NAME_BYTES + PTOP_PYTHON_FILE_BYTES,
    MOST_BAD_CALLS = 4,
};

struct ptop_python_writer ptop_python_writer_start(const struct ptop_python *python, void *to) {
    const struct ptop_python_writer writer = {python, .stack = to};
    *writer.stack = (struct ptop_python_stack){
        sizeof *writer.stack, python->support == PTOP_UNKNOWN_PYTHON ? PTOP_PYTHON_IS_UNKNOWN : 0,
        python->minor};
    return writer;
}

static struct ptop_python_item *begin_item(const struct ptop_python_writer *writer,
                                           enum ptop_python_item_kind kind) {
    struct ptop_python_item *item = (void *)((uint8_t *)writer->stack + writer->stack->size);
    *item = (struct ptop_python_item){.kind = kind};
    return item;
}

/* The padding is zeroed, so that equal stacks have equal bytes. */
static void end_item(const struct ptop_python_writer *writer, struct ptop_python_item *item) {
    item->size = (uint32_t)sizeof *item + item->name.bytes + item->file.bytes;
    while (item->size % 8)
        ((uint8_t *)item)[item->size++] = 0;
    writer->stack->size += item->size;
}

static void start_again(struct ptop_python_writer *writer) {
    writer->stack->size = sizeof *writer->stack;
    writer->stack->flags |= PTOP_PYTHON_LACKS_LEAF;
    writer->last_call = NULL;
    writer->last_file = 0;
}

/* In bytes; negative before the first instruction. */
static int64_t instruction_offset(const struct ptop_python *python,
                                  struct ptop_python_memory memory,
                                  const struct ptop_python_step *call, const uint8_t *code) {
    const struct ptop_python_offsets *at = &python->offsets;
    if (python->minor < 11)
        return (int64_t)(int32_t)call->instruction * (python->minor == 10 ? 2 : 1);
    /* A list of copies begins with its length. */
    const uint64_t bytecode =
        call->copy_index ? ptop_python_word(memory, ptop_python_member(code, at->bytecode_copies) +
                                                        8 * (1 + (uint64_t)call->copy_index))
                         : call->code + (uint64_t)at->bytecode;
    return (int64_t)(call->instruction - bytecode);
}

static size_t code_head_bytes(const struct ptop_python_offsets *at) {
    const int64_t last = PTOP_MAX(PTOP_MAX(PTOP_MAX(at->name, at->file), at->bytecode_copies),
                                  PTOP_MAX(at->lines, at->first_line));
    return (size_t)last + sizeof(uint64_t);
}

static bool write_call(struct ptop_python_writer *writer, struct ptop_python_memory memory,
                       const struct ptop_python_step *call) {
    const struct ptop_python *python = writer->python;
    const struct ptop_python_offsets *at = &python->offsets;
    const size_t head_bytes = code_head_bytes(at);
    uint8_t code[PTOP_PYTHON_HEAD_BYTES];
    TRY(memory.read(memory.context, code, call->code, head_bytes) == head_bytes &&
        ptop_python_member(code, at->type) == python->code_type);
    const uint64_t name = ptop_python_member(code, at->name),
                   file = ptop_python_member(code, at->file);
    struct ptop_python_item *item = begin_item(writer, PTOP_PYTHON_CALL);
    item->first_line = (uint32_t)ptop_python_member(code, at->first_line);
    /* From 3.13 the interpreter puts a frame of its own under each __init__. */
    if (name == file && item->first_line == 0)
        return true;
    uint8_t *text = (uint8_t *)(item + 1);
    item->name = ptop_python_copy_text(python, memory, name, text, PTOP_PYTHON_NAME_BYTES);
    TRY(item->name.width && file);
    if (file != writer->last_file) {
        item->file = ptop_python_copy_text(python, memory, file, text + item->name.bytes,
                                           PTOP_PYTHON_FILE_BYTES);
        TRY(item->file.width);
    }
    const int64_t offset = instruction_offset(python, memory, call, code);
    item->line = offset < 0 ? item->first_line
                            : ptop_python_line(python, memory, ptop_python_member(code, at->lines),
                                               item->first_line, (uint64_t)offset);
    end_item(writer, item);
    writer->last_call = item;
    writer->last_frame = call->address;
    writer->last_file = file;
    return true;
}

bool ptop_python_write_step(struct ptop_python_writer *writer, struct ptop_python_memory memory,
                            const struct ptop_python_step *step) {
    if (step->kind == PTOP_STEP_ROOT)
        return false;
    /* The thread's name must fit too. */
    if (writer->stack->size + 2 * LARGEST_ITEM > PTOP_PYTHON_STACK_BYTES) {
        writer->stack->flags |= PTOP_PYTHON_LACKS_ROOT;
        return false;
    }
    if (step->kind == PTOP_STEP_ENTRY) {
        struct ptop_python_item *item = begin_item(writer, PTOP_PYTHON_ENTRY);
        item->anchor = step->address;
        end_item(writer, item);
        return true;
    }
    if (step->kind == PTOP_STEP_CALL && write_call(writer, memory, step))
        return true;
    start_again(writer);
    return step->kind != PTOP_STEP_LOST && ++writer->bad_calls < MOST_BAD_CALLS;
}

/* Each thread of that module starts in a method of its Thread object. */
void ptop_python_write_thread_name(struct ptop_python_writer *writer,
                                   struct ptop_python_memory memory) {
    const struct ptop_python *python = writer->python;
    const struct ptop_python_item *root = writer->last_call;
    const char *method = python->minor >= 11 ? "Thread._bootstrap" : "_bootstrap";
    if (!root || root->name.bytes != strlen(method) ||
        memcmp(root + 1, method, root->name.bytes) != 0)
        return;
    const uint64_t self =
        ptop_python_word(memory, writer->last_frame + (uint64_t)python->offsets.locals) &
        ~UINT64_C(7);
    struct ptop_python_item *item = begin_item(writer, PTOP_PYTHON_THREAD_NAME);
    item->name =
        ptop_python_copy_text(python, memory, ptop_python_attribute(python, memory, self, "_name"),
                              item + 1, PTOP_PYTHON_NAME_BYTES);
    if (item->name.width)
        end_item(writer, item);
}
