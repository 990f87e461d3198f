/* core/model/ids.h: one index type a table, so that passing the wrong kind fails to compile. */
#ifndef PTOP_CORE_MODEL_IDS_H
#define PTOP_CORE_MODEL_IDS_H

#include <stdint.h>

#define PTOP_ID(name, width) \
    typedef struct {         \
        width i;             \
    } name

/* Row 0 of these tables means "none": the empty string, the empty stack, and so on. */
PTOP_ID(ptop_string_id, uint32_t);
PTOP_ID(ptop_category_id, uint16_t);
PTOP_ID(ptop_library_id, uint32_t);
PTOP_ID(ptop_resource_id, uint32_t);
PTOP_ID(ptop_function_id, uint32_t);
PTOP_ID(ptop_location_id, uint32_t);
PTOP_ID(ptop_stack_id, uint32_t);
PTOP_ID(ptop_labels_id, uint32_t);
PTOP_ID(ptop_payload_id, uint64_t);
PTOP_ID(ptop_position_id, uint32_t);

/* Row 0 of these is an ordinary row; PTOP_NO_ROW means "none". */
PTOP_ID(ptop_process_id, uint32_t);
PTOP_ID(ptop_thread_id, uint32_t);
PTOP_ID(ptop_measure_id, uint32_t);
PTOP_ID(ptop_frame_row, uint32_t); /* a position in a frame table, not the frame's own id */
PTOP_ID(ptop_phase_id, uint32_t);

#endif
