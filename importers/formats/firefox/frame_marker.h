/* importers/formats/firefox/frame_marker.h: the marker that Firefox writes for each frame. */
#ifndef PTOP_IMPORTERS_FORMATS_FIREFOX_FRAME_MARKER_H
#define PTOP_IMPORTERS_FORMATS_FIREFOX_FRAME_MARKER_H

/* Captures of every format get it as their default, because a Firefox profile keeps its markers
 * when it is converted. */
#define PTOP_FIREFOX_FRAME_MARKER "RefreshDriverTick"

#endif
