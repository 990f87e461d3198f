#include "importers/code/instructions.h"

#include <stdlib.h>

#include "core/base/bisect.h"

enum { MNEMONIC_COLUMNS = 7, MOST_DIGITS = 16 };

static bool take_hex(struct ptop_text *text, uint64_t *out) {
    static const char digits[] = "0123456789abcdef";
    size_t len = 0;
    *out = 0;
    for (const char *digit;
         len < text->len && text->at[len] && (digit = strchr(digits, text->at[len])); len++)
        *out = *out << 4 | (uint64_t)(digit - digits);
    *text = ptop_text_slice(*text, len, text->len);
    return len > 0 && len <= MOST_DIGITS;
}

/* Leaves one space between words, and pads the first. A name in angle brackets is left out, since
 * objdump was given none. */
static size_t tidy(struct ptop_text text, char out[static PTOP_LONGEST_INSTRUCTION]) {
    size_t len = 0;
    bool has_gap = false;
    for (size_t i = 0; i < text.len && len + MNEMONIC_COLUMNS + 1 < PTOP_LONGEST_INSTRUCTION; i++) {
        const char c = text.at[i];
        if (c == '<' && has_gap && len)
            break;
        if (c == ' ' || c == '\t' || c == '\r') {
            has_gap = true;
            continue;
        }
        for (; has_gap && len; has_gap = len < MNEMONIC_COLUMNS)
            out[len++] = ' ';
        has_gap = false;
        out[len++] = (char)(c > ' ' && c <= '~' ? c : '?');
    }
    return len;
}

static bool is_branch(struct ptop_text word, enum ptop_operand *out) {
    static const char *const jumps[] = {"j", "loop", "b.", "cbz", "cbnz", "tbz", "tbnz", "xbegin"};
    *out = PTOP_OPERAND_CALL;
    if (ptop_text_is(word, "bl") || ptop_text_strip_prefix(&word, "call"))
        return true;
    *out = PTOP_OPERAND_JUMP;
    for (size_t i = 0; i < PTOP_COUNT(jumps); i++)
        if (ptop_text_strip_prefix(&word, jumps[i]))
            return true;
    return ptop_text_is(word, "b");
}

/* An address is a word of its own, after a branch's mnemonic or after the sign of a comment. */
static void find_operand(struct ptop_text text, struct ptop_instruction *out) {
    enum ptop_operand role = PTOP_OPERAND_NONE, branch;
    uint64_t address;
    for (struct ptop_text word; ptop_text_split(&text, ' ', &word);) {
        if (ptop_text_is(word, "#")) {
            role = PTOP_OPERAND_DATA;
        } else if (!role && is_branch(word, &branch)) {
            role = branch;
        } else if (ptop_text_strip_prefix(&word, "0x") && take_hex(&word, &address) && !word.len) {
            out->operand = role;
            out->operand_address = address;
        }
    }
}

static bool add_line(struct ptop_text line, uint64_t start, uint32_t size,
                     struct ptop_instructions *out, struct ptop_error *err) {
    uint64_t address;
    line = ptop_text_trim(line);
    if (!take_hex(&line, &address) || !ptop_text_strip_prefix(&line, ":") ||
        address - start >= size || (out->len && address - start <= out->at[out->len - 1].offset))
        return true;
    char text[PTOP_LONGEST_INSTRUCTION];
    const size_t len = tidy(line, text);
    text[len] = '\0';
    struct ptop_instruction instruction = {.offset = (uint32_t)(address - start),
                                           .text = (uint32_t)out->texts.len,
                                           .jumps_to = PTOP_NO_ROW};
    find_operand((struct ptop_text){text, len}, &instruction);
    return len == 0 || (ptop_buffer_append(&out->texts, (struct ptop_text){text, len + 1}, err) &&
                        PTOP_PUSH(out, err, instruction));
}

bool ptop_instructions_parse(struct ptop_text listing, uint64_t address, uint32_t size,
                             struct ptop_instructions *out, struct ptop_error *err) {
    *out = (struct ptop_instructions){0};
    for (struct ptop_text line; ptop_text_split(&listing, '\n', &line);)
        TRY(add_line(line, address, size, out, err));
    for (uint32_t i = 0; i < out->len; i++) {
        struct ptop_instruction *it = &out->at[i];
        if (it->operand == PTOP_OPERAND_JUMP && it->operand_address - address < size)
            it->jumps_to = ptop_instructions_find(out, it->operand_address - address);
        if (it->jumps_to != PTOP_NO_ROW)
            out->at[it->jumps_to].is_jump_target = true;
    }
    return true;
}

uint32_t ptop_instructions_find(const struct ptop_instructions *list, uint64_t offset) {
    uint32_t started;
    PTOP_BISECT(started, list->len, list->at[started].offset <= offset);
    return started ? started - 1 : PTOP_NO_ROW;
}

void ptop_instructions_free(struct ptop_instructions *list) {
    free(list->at);
    ptop_buffer_free(&list->texts);
    *list = (struct ptop_instructions){0};
}
