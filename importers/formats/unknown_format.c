#include "importers/formats/unknown_format.h"

#include "core/base/array.h"
#include "importers/encoding/lines.h"

#define GO_TEXT "a text form of a pprof profile; fetch it without debug= in the URL"

/* The mistakes that people make most. */
const char *ptop_describe_unknown_format(struct ptop_text head) {
    static const struct {
        const char *start, *description;
    } signatures[] = {
        {"<", "a web page or XML, not a profile"},
        {"\177ELF", "a program, not a profile"},
        {"BZh", "compressed with bzip2; pipe it through bzip2 -dc"},
        {"version https://git-lfs", "a Git LFS pointer; fetch the file with git lfs pull"},
        {"go 1.",
         "a Go execution trace; convert it with go tool trace -pprof=sched FILE > out.pprof"},
        {"--- contention:", GO_TEXT},
        {"--- mutex:", GO_TEXT},
        {"heap profile:", "a heap profile as text; convert it with pprof -proto"},
        {"# To display the perf.data", "a report of perf's; give ptop the perf.data itself"},
    };
    const bool is_text = ptop_looks_like_text(head);
    head = ptop_text_trim(head);
    for (size_t i = 0; i < PTOP_COUNT(signatures); i++)
        if (ptop_text_strip_prefix(&head, signatures[i].start))
            return signatures[i].description;
    return is_text ? "text, but not in a format that ptop reads"
                   : "binary, and not in a format that ptop reads";
}

static bool has_line(struct ptop_text head, const char *start) {
    enum { HEADING_LINES = 40 };
    struct ptop_lines lines = ptop_lines_of_text(head);
    for (struct ptop_text line; ptop_lines_next(&lines, &line) && lines.number <= HEADING_LINES;)
        if (ptop_text_strip_prefix(&line, start))
            return true;
    return false;
}

/* Files with a signature that is not text, though names in them can be. */
static const char *describe_binary(struct ptop_text head) {
    static const char pstats[] =
        "a pstats file of Python's cProfile, which has no whole stacks; read it with python3 -m "
        "pstats FILE, or convert it with flameprof --format=log FILE > out.folded";
    static const char gperftools[] =
        "a gperftools CPU profile; convert it with pprof -proto PROGRAM FILE > out.pprof";
    static const char tar[] = "a tar archive; unpack it with tar -xf FILE";
    static const struct {
        size_t offset;
        struct ptop_text bytes;
        const char *description;
    } signatures[] = {
        /* A marshalled dictionary whose first key is a triple. Either may be marked as shared. */
        {0, {"\xFB\xA9\3", 3}, pstats},
        {0, {"\xFB)\3", 3}, pstats},
        {0, {"{\xA9\3", 3}, pstats},
        {0, {"{)\3", 3}, pstats},
        {0, {"{(\3\0\0\0", 6}, pstats},
        /* The words 0, 3 and 0, of either size. */
        {0, {"\0\0\0\0\0\0\0\0\3\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0", 24}, gperftools},
        {0, {"\0\0\0\0\3\0\0\0\0\0\0\0", 12}, gperftools},
        {257, {"ustar\00000", 8}, tar},
        {257, {"ustar  \0", 8}, tar},
    };
    for (size_t i = 0; i < PTOP_COUNT(signatures); i++) {
        const size_t from = signatures[i].offset, to = from + signatures[i].bytes.len;
        if (to <= head.len && ptop_text_equal(ptop_text_slice(head, from, to), signatures[i].bytes))
            return signatures[i].description;
    }
    return NULL;
}

const char *ptop_describe_lookalike(struct ptop_text head) {
    static const char callgrind[] =
        "a callgrind file, which has no whole stacks; read it with callgrind_annotate FILE, or "
        "convert it with speedscope FILE and Export";
    static const char heaptrack[] =
        "a heaptrack file; convert it with heaptrack_print -f FILE -F out.folded";
    static const struct {
        const char *start, *later_line, *description;
    } formats[] = {
        {"# callgrind format", "", callgrind},
        {"version: ", "events: ", callgrind},
        {"creator: ", "events: ", callgrind},
        {"events: ", "fn=", callgrind},
        {"desc: ", "events: ",
         "a cachegrind or callgrind file, which has no whole stacks; read it with cg_annotate "
         "FILE"},
        {"desc: ", "time_unit: ",
         "a massif file; read it with ms_print FILE, or record again with ptop record "
         "--allocations"},
        {"v ", "X ", heaptrack},
        {"v ", "x ", heaptrack},
        {"heap_v2/", "",
         "a jemalloc heap profile; convert it with jeprof --collapsed PROGRAM FILE"},
    };
    for (size_t i = 0; i < PTOP_COUNT(formats); i++) {
        struct ptop_text rest = ptop_text_trim(head);
        if (ptop_text_strip_prefix(&rest, formats[i].start) &&
            has_line(head, formats[i].later_line))
            return formats[i].description;
    }
    return describe_binary(head);
}
