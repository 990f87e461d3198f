#include "importers/symbols/elf/mini_debug_info.h"

#include <lzma.h>

bool ptop_mini_debug_info_open(Elf *binary, struct ptop_elf *out, struct ptop_error *err) {
    *out = (struct ptop_elf){0};
    const struct ptop_text packed = ptop_elf_bytes_of(binary, ".gnu_debugdata");
    lzma_stream stream = {.next_in = (const uint8_t *)packed.at, .avail_in = packed.len};
    if (!packed.len || lzma_stream_decoder(&stream, PTOP_LARGEST_MINI_DEBUG_INFO, 0) != LZMA_OK)
        return true;
    struct ptop_buffer image = {0};
    lzma_ret state = LZMA_OK;
    bool ok = true;
    while (ok && state == LZMA_OK && image.len < PTOP_LARGEST_MINI_DEBUG_INFO) {
        char block[1 << 14];
        stream.next_out = (uint8_t *)block;
        stream.avail_out = sizeof block;
        state = lzma_code(&stream, LZMA_FINISH);
        ok = ptop_buffer_append(&image, (struct ptop_text){block, sizeof block - stream.avail_out},
                                err);
    }
    if (ok && state == LZMA_STREAM_END)
        ptop_elf_copy(ptop_buffer_text(&image), out);
    lzma_end(&stream);
    ptop_buffer_free(&image);
    return ok;
}
