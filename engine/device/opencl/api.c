#include "api.h"

#define DEFINE(Result, name, parameters, arguments) Result(*gocuda_cl##name) parameters;
API(DEFINE)

const char *gocuda_cl_function(unsigned index, void ***slot) {
#define OFFER(Result, name, parameters, arguments) \
  if (index-- == 0) return *slot = (void **)&gocuda_cl##name, "cl" #name;
  API(OFFER)
  return NULL;
}
