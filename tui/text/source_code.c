#include "tui/text/source_code.h"

#include <strings.h>

/* Formats of data and settings, such as JSON and YAML, are left out on purpose. */
static const char extensions[] =
    "c h i cc cp cpp cxx c++ hh hp hpp hxx h++ ii inc inl ipp tcc tpp txx ixx cppm def m mm s "
    "sx asm nasm cu cuh hip cl ispc glsl hlsl wgsl metal vert frag comp rs go zig d di nim odin "
    "v sv vhd vhdl cr swift vala f for f77 f90 f95 f03 f08 pas adb ads cob cbl java kt kts "
    "scala groovy clj cljs cljc cs fs fsx vb dart js mjs cjs jsx ts mts cts tsx vue svelte "
    "coffee html htm xhtml jsm wat py pyw pyi pyx pxd pxi mojo rb rake erb php pl pm lua luau "
    "tcl r jl gd hx sh bash zsh awk hs lhs ml mli mll mly erl hrl ex exs elm lisp el scm rkt l "
    "y ll yy rl";

bool is_source_code(const char *path, struct ptop_text contents) {
    if (ptop_text_strip_prefix(&contents, "#!"))
        return true;
    const char *dot = strrchr(path, '.');
    if (!dot || dot == path || dot[-1] == '/')
        return false;
    const size_t len = strlen(dot + 1);
    for (struct ptop_text rest = ptop_text_of(extensions), one; ptop_text_split(&rest, ' ', &one);)
        if (one.len == len && strncasecmp(one.at, dot + 1, len) == 0)
            return true;
    return false;
}
