/* What the Python package draws plans from. It is not installed, and may change with any release. */
#ifndef GOCUDA_PLANS_H
#define GOCUDA_PLANS_H

#ifdef __cplusplus
extern "C" {
#endif

/* Returns JSON, to be freed with gocuda_free: the engine.Plan of each island that has started. */
char *gocuda_plans(void);
/* Has the islands that start from now on time their stages and crossings, or not. */
void gocuda_time_stages(int on);

#ifdef __cplusplus
}
#endif

#endif
