/* tui/viewer/actions.h: all that a key can do. This one table feeds dispatch, the help screen, the
 * footer and the manual. Keys go by name: "j", "Space", "PgDn", "Ctrl-R". */
#ifndef PTOP_TUI_VIEWER_ACTIONS_H
#define PTOP_TUI_VIEWER_ACTIONS_H

#include <stdio.h>

/* What has the keyboard. */
enum context {
    IN_FRAMES = 1 << 0,
    IN_TREE = 1 << 1,
    IN_FLAME = 1 << 2,
    IN_TIMELINE = 1 << 3,
    IN_INFO = 1 << 4,
    IN_HELP = 1 << 5,
    IN_THREADS = 1 << 6,
    IN_STEPS = 1 << 7,
    IN_MARKERS = 1 << 8,
    IN_MEASURES = 1 << 9,
    IN_WHY = 1 << 10,
    IN_FUNCTIONS = 1 << 11,
    IN_SOURCE = 1 << 12,
    IN_COPY = 1 << 13,
    IN_PROMPT = 1 << 14,
    IN_LOCKS = 1 << 15,
    IN_LABELS = 1 << 19,
    IN_ASSEMBLY = 1 << 21,
    IN_PROCESSES = 1 << 22,
    IN_TOP = 1 << 20, /* ptop top, which is no part of the viewer */

    IN_TREES = IN_TREE | IN_FLAME,
    IN_CALLS = IN_TREES | IN_FUNCTIONS,
    IN_VIEWS = IN_FRAMES | IN_CALLS | IN_INFO | IN_TIMELINE | IN_MARKERS | IN_LOCKS | IN_PROCESSES,
    IN_PANELS = IN_LABELS | IN_HELP | IN_THREADS | IN_STEPS | IN_WHY | IN_MEASURES | IN_SOURCE |
                IN_ASSEMBLY | IN_COPY,
    IN_COMPARED = IN_FRAMES | IN_CALLS, /* the views that show both of two captures */
    IN_ALL = IN_VIEWS | IN_PANELS,
};

/* GROUP(title) heads the rows X(id, keys, contexts, footer label, help) that follow it.
 * An id is also the action's name in config files, so once released it stays. */
/* clang-format off */
#define ACTIONS(GROUP, X) \
    GROUP("Views") \
    X(SHOW_FRAMES, "1", IN_ALL, "frames", "Frames: how long each turn of the loop took") \
    X(SHOW_TREE, "2", IN_ALL, "tree", "Tree: weight by call path") \
    X(SHOW_FLAME, "3", IN_ALL, "flame", "Flame: the tree as boxes, callers on top") \
    X(SHOW_FUNCTIONS, "4", IN_ALL, "functions", "Functions: a list, with callers and callees") \
    X(SHOW_TIMELINE, "5", IN_ALL, "timeline", "Timeline: threads, spans and markers against time") \
    X(SHOW_MARKERS, "6", IN_ALL, "markers", "Markers: events and their payloads") \
    X(SHOW_INFO, "7", IN_ALL, "info", "Info: the capture, its warnings and the query") \
    X(SHOW_LOCKS, "8", IN_ALL, "locks", "Locks: who waited for each, and who held it") \
    X(SHOW_PROCESSES, "9", IN_ALL, "processes", "Processes: their tree, command lines and CPU time") \
    X(SHOW_SOURCE, "s", IN_CALLS | IN_SOURCE | IN_ASSEMBLY, "source", "Source: what each line of this function costs") \
    X(SHOW_ASSEMBLY, "a", IN_CALLS | IN_SOURCE | IN_ASSEMBLY, "assembly", "Assembly: what each of its instructions costs") \
    X(NEXT_VIEW, "Tab", IN_VIEWS, "next view", "Go to the next view") \
    X(PREVIOUS_VIEW, "Shift-Tab", IN_VIEWS, "previous view", "Go to the previous view") \
    X(BACK, "Esc", IN_ALL, "back", "Leave the panel, zoom, search or frame") \
    X(HELP, "? F1", IN_ALL, "help", "List the keys") \
    X(REPAINT, "Ctrl-L", IN_ALL | IN_PROMPT, "repaint", "Redraw the screen") \
    X(QUIT, "q", IN_ALL, "quit", "Quit, or close the panel") \
    GROUP("Moving") \
    X(UP, "Up k", IN_ALL, "up", "Up a row; in Flame, to the caller") \
    X(DOWN, "Down j", IN_ALL, "down", "Down a row; in Flame, to the heaviest callee") \
    X(LEFT, "Left h", IN_FRAMES | IN_TREES | IN_TIMELINE, "left", "Close, or go to the parent; in a chart, go left") \
    X(RIGHT, "Right l", IN_FRAMES | IN_TREES | IN_TIMELINE, "right", "Open, or go to the child; in a chart, go right") \
    X(PAGE_UP, "PgUp Ctrl-B", IN_ALL, "page up", "Up a page") \
    X(PAGE_DOWN, "PgDn Ctrl-F", IN_ALL, "page down", "Down a page") \
    X(FIRST, "Home", IN_ALL, "top", "Go to the top") \
    X(LAST, "End G", IN_ALL, "bottom", "Go to the bottom") \
    GROUP("Frames") \
    X(ENTER_FRAME, "Enter", IN_FRAMES, "open frame", "Limit the other views to this frame") \
    X(EXPLAIN, "x", IN_VIEWS | IN_WHY, "why slow", "Explain why this frame, span or range is slow") \
    X(GO_TO_CAUSE, "Enter", IN_WHY, "show in tree", "In the explanation, go to this call in Tree") \
    X(SORT, "o", IN_FRAMES, "order", "List the worst first, or in order of time") \
    X(PREVIOUS_FRAME, "[", IN_WHY | IN_CALLS, "previous frame", "Within a frame, go to the one before") \
    X(NEXT_FRAME, "]", IN_WHY | IN_CALLS, "next frame", "Within a frame, go to the one after") \
    GROUP("Tree and Flame") \
    X(TOGGLE, "Enter Space", IN_TREE, "open", "Open or close this node") \
    X(OPEN_ALL, "*", IN_TREE, "open all", "Open all that is under this node") \
    X(HOTTEST, "H", IN_TREES, "hottest", "Follow the heaviest path down from this node") \
    X(ZOOM_IN, "+ = Enter", IN_FLAME, "zoom", "Widen this box to fill the flame graph") \
    X(ZOOM_OUT, "-", IN_FLAME, "out", "Zoom out a step") \
    X(ZOOM_RESET, "0", IN_FLAME, "reset", "Zoom all the way out") \
    X(INVERT, "i", IN_TREES, "invert", "Invert: put the leaf functions at the root") \
    X(FIND, "/", IN_CALLS, "find", "Find by name, file or library, heaviest first") \
    X(FIND_NEXT, "n", IN_CALLS, "next", "Go to the next match") \
    X(FIND_PREVIOUS, "N", IN_CALLS, "previous", "Go to the previous match") \
    GROUP("Timeline") \
    X(TIME_IN, "+ =", IN_TIMELINE, "zoom", "Show half the time, around the cursor") \
    X(TIME_OUT, "-", IN_TIMELINE, "out", "Show twice the time") \
    X(TIME_WHOLE, "0", IN_TIMELINE, "whole", "Show the whole capture") \
    X(PAN_LEFT, "< H", IN_TIMELINE, "pan back", "Go back a quarter of the window") \
    X(PAN_RIGHT, "> L", IN_TIMELINE, "pan", "Go forward a quarter of the window") \
    X(PREVIOUS_EVENT, "[", IN_TIMELINE, "previous", "Go to this track's previous event") \
    X(NEXT_EVENT, "]", IN_TIMELINE, "next", "Go to this track's next event") \
    X(SELECT_RANGE, "v", IN_TIMELINE, "range", "Begin or end a range, which limits every view") \
    X(SELECT_EVENT, "Enter", IN_TIMELINE, "select", "Limit to this span, marker, frame or thread") \
    X(FOLD, "Space", IN_TIMELINE, "open", "Show or hide this thread's spans and markers") \
    X(STACK_CHART, "c", IN_TIMELINE, "stacks", "Show or hide this thread's stacks against time") \
    X(MARKER_NAMES, "m", IN_TIMELINE, "marker rows", "Toggle one row for each marker name") \
    GROUP("Functions and Source") \
    X(TO_CALLERS, "Left h", IN_FUNCTIONS, "callers", "Select a caller; press again to go to it") \
    X(TO_CALLEES, "Right l", IN_FUNCTIONS, "callees", "Select a callee; press again to go to it") \
    X(FOLLOW_CALL, "Enter", IN_FUNCTIONS, "go", "Go to this caller or callee in the list") \
    X(NEXT_ORDER, "o", IN_FUNCTIONS, "order", "Sort by the next column") \
    X(NEXT_HOT_LINE, "n", IN_SOURCE, "next hot line", "Go to the function's next hottest line") \
    X(PREVIOUS_HOT_LINE, "N", IN_SOURCE, "previous", "Go back to the previous hot line") \
    X(SHIFT_LEFT, "Left h", IN_SOURCE, "left", "Scroll the source to the left") \
    X(SHIFT_RIGHT, "Right l", IN_SOURCE, "right", "Scroll the source to the right") \
    X(SHOW_FILE, "Enter", IN_SOURCE, "show file", "Show a file that does not look like source code") \
    X(EDIT, "E", IN_SOURCE, "edit", "Open this line in $VISUAL or $EDITOR") \
    GROUP("Assembly") \
    X(NEXT_HOT_INSTRUCTION, "n", IN_ASSEMBLY, "next hot", "Go to the next hottest instruction") \
    X(PREVIOUS_HOT_INSTRUCTION, "N", IN_ASSEMBLY, "previous", "Go back to the previous hot instruction") \
    X(FOLLOW_JUMP, "Enter", IN_ASSEMBLY, "follow jump", "Go to this jump's target, or back to the jump") \
    GROUP("Markers") \
    X(SEARCH_MARKERS, "/", IN_MARKERS, "search", "List only the markers that match") \
    X(MARKER_TOTALS, "a", IN_MARKERS, "totals", "Add the markers up by name, or list each") \
    X(SORT_MARKERS, "o", IN_MARKERS, "order", "Order by time or duration; totals by sum or count") \
    X(MARKER_PAYLOAD, "Space", IN_MARKERS, "payload", "Enlarge or shrink the marker's payload") \
    X(OPEN_MARKER, "Enter", IN_MARKERS, "open", "Limit the range to this marker, or open a total") \
    X(INSIDE_MARKER, "f", IN_MARKERS, "inside", "Keep the samples inside markers of this name") \
    X(OUTSIDE_MARKER, "d", IN_MARKERS, "outside", "Keep the samples outside them") \
    X(INSIDE_MATCHES, "F", IN_MARKERS, "in matches", "Keep the samples inside all that match the search") \
    X(OUTSIDE_MATCHES, "D", IN_MARKERS, "outside matches", "Keep the samples outside all that match") \
    GROUP("Locks") \
    X(LOCK_WAITERS, "Enter", IN_LOCKS, "waiters", "Show the stacks that waited for this lock in Tree") \
    X(LOCK_HOLDERS, "H", IN_LOCKS, "holders", "Show the stacks that held it meanwhile") \
    X(LOCK_DETAILS, "Space", IN_LOCKS, "details", "Enlarge or shrink this lock's details") \
    GROUP("Processes") \
    X(PICK_PROCESS_TREE, "Enter", IN_PROCESSES, "show", "Limit the other views to it and its descendants") \
    X(PICK_PROCESS, "Space", IN_PROCESSES, "alone", "Limit them to this process alone") \
    X(SORT_PROCESSES, "o", IN_PROCESSES, "order", "List the heaviest children first, or the earliest") \
    GROUP("With two captures") \
    X(COMPARE_MODE, "%", IN_COMPARED, "mode", "Compare amounts, amounts per frame, or shares") \
    X(COMPARE_ORDER, "o", IN_TREES, "order", "Put the largest change first, or the heaviest") \
    X(SPLIT, "|", IN_FLAME, "split", "Show a flame graph for each side, or one for both") \
    X(SWITCH_SIDE, "b", IN_VIEWS | IN_THREADS | IN_LABELS | IN_MEASURES | IN_SOURCE | IN_ASSEMBLY | IN_WHY, "other side", "Switch sides, in the views that show only one") \
    GROUP("While a capture is recorded") \
    X(PAUSE, "p", IN_ALL, "pause", "Pause or resume the updates") \
    X(LAST_SECONDS, "z", IN_VIEWS, "recent", "Show only the last 1, 5 or 30 seconds, or all") \
    GROUP("Transforms") \
    X(FOCUS_FUNCTION, "f", IN_CALLS, "focus", "Focus on this function, wherever it is called") \
    X(FOCUS_SUBTREE, "F", IN_TREES, "subtree", "Focus on this node's subtree only") \
    X(FOCUS_SELF, "S", IN_CALLS, "self", "Focus on this function's self time") \
    X(FOCUS_CATEGORY, "g", IN_CALLS, "category", "Focus on this node's category") \
    X(MERGE_FUNCTION, "m", IN_CALLS, "merge", "Merge this function into its callers") \
    X(MERGE_NODE, "M", IN_TREES, "merge node", "Merge only this node into its caller") \
    X(DROP_FUNCTION, "d", IN_CALLS, "drop", "Drop the samples that hold this function") \
    X(COLLAPSE_SUBTREE, "c", IN_CALLS, "collapse", "Collapse all that this function calls") \
    X(COLLAPSE_LIBRARY, "C", IN_CALLS, "library", "Collapse this function's library") \
    X(COLLAPSE_RECURSION, "r", IN_CALLS, "recursion", "Collapse this function's recursion") \
    X(COLLAPSE_DIRECT, "R", IN_CALLS, "direct", "Collapse only its direct recursion") \
    X(MERGE_INLINED, "X", IN_CALLS, "inlined", "Toggle merging inlined calls into their callers") \
    GROUP("The query") \
    X(COMMAND, ":", IN_VIEWS, "command", "Type any transform or option, or a frame budget") \
    X(FILTER, "&", IN_CALLS | IN_TIMELINE, "filter", "Keep only the samples that match") \
    X(THREADS, "t", IN_VIEWS | IN_THREADS, "threads", "Pick threads") \
    X(MEASURES, "e", IN_VIEWS | IN_MEASURES, "measure", "Pick the measure, such as CPU time or memory") \
    X(LABELS, "#", IN_VIEWS | IN_LABELS, "labels", "Pick labels, or split by one") \
    X(OWN_CODE, "O", IN_CALLS | IN_TIMELINE, "own code", "Charge libraries to your own code, or show them") \
    X(GROUP_BY, "B", IN_CALLS, "group", "Group by file, library or package, or not at all") \
    X(SPLIT_BY, "V", IN_CALLS, "split", "Split by thread or by process, or not at all") \
    X(IMPLEMENTATION, "J", IN_CALLS, "js/native", "Show all code, only JS, Python and Java, or native") \
    X(HIDE_IDLE, "I", IN_CALLS | IN_TIMELINE, "idle", "Hide or show idle samples") \
    X(STEPS, "T", IN_VIEWS | IN_STEPS, "stack", "Show the transform stack, to remove any step") \
    X(COPY, "y", IN_VIEWS | IN_COPY, "copy", "Copy the query as a shell command") \
    X(WRITE, "w", IN_VIEWS, "write", "Write what the query keeps to a file") \
    X(UNDO, "u", IN_VIEWS | IN_STEPS, "undo", "Undo the last change to the query") \
    X(REDO, "Ctrl-R U", IN_VIEWS | IN_STEPS, "redo", "Redo the change") \
    GROUP("In the thread picker") \
    X(MARK, "Space", IN_THREADS, "mark", "Mark or unmark this thread") \
    X(MARK_ALL, "a", IN_THREADS, "all", "Mark all threads, or none") \
    X(PICK, "Enter", IN_THREADS, "show", "Show this thread or, after marking, those marked") \
    GROUP("In the measure picker") \
    X(PICK_MEASURE, "Enter", IN_MEASURES, "show", "Show this measure") \
    GROUP("In the label picker") \
    X(PICK_LABEL, "Enter", IN_LABELS, "show", "Keep only the samples with this value") \
    X(MARK_LABEL, "Space", IN_LABELS, "mark", "Toggle keeping this value too") \
    X(DROP_LABEL, "d", IN_LABELS, "drop", "Toggle dropping the samples with this value") \
    X(SPLIT_BY_LABEL, "V", IN_LABELS, "split", "Give each value of this key a root of its own") \
    GROUP("In the transform stack") \
    X(REMOVE_STEP, "d x Delete", IN_STEPS, "remove", "Remove this step and keep the others") \
    GROUP("In ptop top") \
    X(TOP_OPEN, "Enter", IN_TOP, "open", "Record this process, and watch it live") \
    X(TOP_DUMP, "d", IN_TOP, "dump", "Show the stack of each of this process's threads") \
    X(TOP_WRITE, "w", IN_TOP, "write", "Save the last recording to a new file") \
    X(TOP_SEARCH, "F3 /", IN_TOP, "search", "Go to a process; F3 again for the next") \
    X(TOP_FILTER, "F4 \\", IN_TOP, "filter", "List only the processes that match") \
    X(TOP_USER, "u", IN_TOP, "user", "List only this process's user, or all") \
    X(TOP_KERNEL, "K", IN_TOP, "kernel", "Show or hide kernel threads") \
    X(TOP_TREE, "F5 t", IN_TOP, "tree", "Switch between a tree and a flat list") \
    X(TOP_FOLD, "+ - = Space", IN_TOP, "fold", "In the tree, hide or show this process's children") \
    X(TOP_SORT, "F6 > < .", IN_TOP, "sort", "Pick the column to sort by") \
    X(TOP_BY_CPU, "P", IN_TOP, "by CPU", "Sort by CPU share") \
    X(TOP_BY_MEMORY, "M", IN_TOP, "by memory", "Sort by resident memory") \
    X(TOP_BY_TIME, "T", IN_TOP, "by time", "Sort by CPU time so far") \
    X(TOP_BY_PID, "N", IN_TOP, "by pid", "Sort by pid") \
    X(TOP_REVERSE, "I", IN_TOP, "reverse", "Reverse the order") \
    X(TOP_PATHS, "p", IN_TOP, "paths", "Show or hide the programs' folders") \
    X(TOP_LEFT, "Left", IN_TOP, "left", "Scroll the commands to the left") \
    X(TOP_RIGHT, "Right", IN_TOP, "right", "Scroll the commands to the right") \
    X(TOP_PAUSE, "Z", IN_TOP, "pause", "Pause or resume the list") \
    X(TOP_HELP, "F1 ? h", IN_TOP, "help", "List the keys of ptop top") \
    X(TOP_QUIT, "q F10", IN_TOP, "quit", "Quit ptop top, or close its page") \
    GROUP("While typing a line") \
    X(ACCEPT, "Enter", IN_PROMPT, "accept", "Accept the line") \
    X(CANCEL, "Esc Ctrl-C", IN_PROMPT, "cancel", "Cancel the line") \
    X(COMPLETE, "Tab", IN_PROMPT, "complete", "Complete a command or a name; again for the next") \
    X(COMPLETE_PREVIOUS, "Shift-Tab", IN_PROMPT, "previous", "Go back to the previous name") \
    X(OLDER_LINE, "Up Ctrl-P", IN_PROMPT, "older", "Recall an earlier line") \
    X(NEWER_LINE, "Down Ctrl-N", IN_PROMPT, "newer", "Recall a later line") \
    X(CARET_LEFT, "Left Ctrl-B", IN_PROMPT, "left", "Go back a character") \
    X(CARET_RIGHT, "Right Ctrl-F", IN_PROMPT, "right", "Go forward a character") \
    X(CARET_START, "Home Ctrl-A", IN_PROMPT, "start", "Go to the start") \
    X(CARET_END, "End Ctrl-E", IN_PROMPT, "end", "Go to the end") \
    X(ERASE_BACK, "Backspace", IN_PROMPT, "erase", "Erase the character before the caret") \
    X(ERASE_FORWARD, "Delete Ctrl-D", IN_PROMPT, "delete", "Erase the character at the caret") \
    X(ERASE_WORD, "Ctrl-W", IN_PROMPT, "erase word", "Erase the word before the caret") \
    X(ERASE_TO_START, "Ctrl-U", IN_PROMPT, "erase to start", "Erase to the start") \
    X(ERASE_TO_END, "Ctrl-K", IN_PROMPT, "erase to end", "Erase to the end")
/* clang-format on */

#define ACTION_NO_GROUP(title)
#define ACTION_AS_ID(id, ...) ACT_##id,
enum action_id { ACT_NONE, ACTIONS(ACTION_NO_GROUP, ACTION_AS_ID) ACT_COUNT };

struct action {
    const char *keys; /* the default ones, separated by spaces */
    unsigned contexts;
    const char *label, *help;
};

extern const struct action actions[ACT_COUNT];

/* As a config file spells it: "focus-function". */
struct action_name {
    char text[32];
};
struct action_name action_name(enum action_id id);

/* The actions in the order of the help, each group after its title. */
struct key_list_entry {
    const char *title; /* NULL for an action */
    enum action_id action;
};

extern const struct key_list_entry key_list[];
extern const size_t key_list_length;

/* The keys in force, spelt as in the table. Borrows the strings. */
struct keymap {
    const char *keys[ACT_COUNT];
};

struct keymap keymap_default(void);
/* ACT_NONE for a key that does nothing there. */
enum action_id keymap_find(const struct keymap *keymap, enum context context, const char *key);

/* The key list as mdoc(7). */
void actions_write_roff(FILE *out);

#endif
