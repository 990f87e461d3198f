#include "importers/stranger.h"

#include "core/array.h"
#include "importers/text/lines.h"

#define GO_TEXT "a text form of a pprof profile; fetch it without debug= in the URL"

/* The mistakes that people make most. */
const char *ptop_describe_stranger(struct ptop_text head) {
    static const struct {
        const char *start, *description;
    } strangers[] = {
        {"<", "a web page or XML, not a profile"},
        {"\177ELF", "a program, not a profile"},
        {"BZh", "compressed with bzip2; pipe it through bzip2 -dc"},
        {"version https://git-lfs", "a Git LFS pointer; fetch the file with git lfs pull"},
        {"FLR", "a Java Flight Recorder file; convert it to pprof or folded stacks"},
        {"go 1.", "a Go execution trace; go tool trace -pprof makes profiles of it"},
        {"goroutine ", GO_TEXT},
        {"threadcreate profile:", GO_TEXT},
        {"--- contention:", GO_TEXT},
        {"--- mutex:", GO_TEXT},
        {"heap profile:", "a heap profile as text; convert it with pprof -proto"},
        {"# To display the perf.data", "a report of perf's; give ptop the perf.data itself"},
    };
    const bool is_text = ptop_looks_like_text(head);
    head = ptop_text_trim(head);
    for (size_t i = 0; i < PTOP_COUNT(strangers); i++)
        if (ptop_text_strip_prefix(&head, strangers[i].start))
            return strangers[i].description;
    return is_text ? "text, but not in a format that ptop reads"
                   : "binary, and not in a format that ptop reads";
}
