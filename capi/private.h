/* Calls that only the Python package makes. This header is not installed, and may change with any release. */
#ifndef GOCUDA_PRIVATE_H
#define GOCUDA_PRIVATE_H

#include "gocuda.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Returns JSON, to be freed with gocuda_free: the report.Plan of each island that has started. */
char *gocuda_plans(void);
/* Turns the timing of stages, uploads and downloads on or off, for islands that start from now on. */
void gocuda_time_stages(int on);

/* Like gocuda_values_put, for an array of one of the kernels' types, such as "u64" or "cf32". */
gocuda_error *gocuda_values_put_array(gocuda_values *values, gocuda_text name, gocuda_text type, gocuda_text data, size_t bytes, int list);
/* Like gocuda_block_get, in the parameter's own type. The result is that type's name, a colon, and the array. */
gocuda_error *gocuda_block_get_array(gocuda_block *block, gocuda_text name, char **result, size_t *bytes);

/* Returns the most output items that a reader may want at once, or 0 if the block knows of none. */
int64_t gocuda_block_packet(gocuda_block *block);
/* Says, before start, that the run continues the last one's streams: filters then keep their history. */
void gocuda_block_resume(gocuda_block *block);
/* Links and compiles some blocks now, instead of in their first forecast. All that share buffers with them, directly or
 * through each other, must have started. */
void gocuda_open(gocuda_block **blocks, size_t count);

#ifdef __cplusplus
}
#endif

#endif
