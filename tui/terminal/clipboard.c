#include "tui/terminal/clipboard.h"

#include <stdlib.h>

static void write_base64(FILE *out, struct ptop_text text) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t at = 0; at < text.len; at += 3) {
        const size_t left = text.len - at;
        uint32_t group = 0;
        for (size_t i = 0; i < 3; i++)
            group = group << 8 | (i < left ? (uint8_t)text.at[at + i] : 0U);
        for (size_t i = 0; i < 4; i++)
            fputc(i <= left ? digits[group >> (18 - 6 * i) & 63] : '=', out);
    }
}

static void write_request(FILE *out, struct ptop_text text) {
    fputs("\033]52;c;", out);
    write_base64(out, text);
    fputc('\a', out);
}

/* tmux takes the plain request under "set-clipboard on", and hands on the wrapped one under
 * "allow-passthrough on". */
void clipboard_send(FILE *terminal, struct ptop_text text) {
    const char *tmux = getenv("TMUX");
    write_request(terminal, text);
    if (tmux && *tmux) {
        fputs("\033Ptmux;\033", terminal);
        write_request(terminal, text);
        fputs("\033\\", terminal);
    }
    fflush(terminal);
}
