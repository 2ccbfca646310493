/* Calls that only the Python package makes. This header is not installed, and may change with any release. */
#ifndef GOCUDA_PRIVATE_H
#define GOCUDA_PRIVATE_H

#include "gocuda.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Returns JSON, to be freed with gocuda_free: the engine.Plan of each island that has started. */
char *gocuda_plans(void);
/* Has the islands that start from now on time their stages and crossings, or not. */
void gocuda_time_stages(int on);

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
