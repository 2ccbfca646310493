// sysmon, Go's monitor thread, wakes every 20 µs while threads that have called Go sleep in C, and so takes more CPU than a
// live receiver's blocks do. No block waits for it (see threads.go), so it gets a timer slack that lets Linux wake it late.
//
// A thread can only inherit its slack or set its own, so this wraps pthread_create. Go starts its main thread, then sysmon.

#include <pthread.h>
#include <stdatomic.h>
#include <sys/prctl.h>

enum { MONITOR = 1, MONITOR_SLACK_NS = 5000000 };

int __real_pthread_create(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);

__attribute__((visibility("hidden"))) int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                                                                void *(*run)(void *), void *argument) {
  static atomic_long started, usual;
  const long own = prctl(PR_GET_TIMERSLACK);
  long given = own;
  if (started++ == MONITOR) {
    usual = own;
    given = MONITOR_SLACK_NS;
  } else if (own == MONITOR_SLACK_NS) {
    given = usual;  // the monitor starts threads too
  }
  const int differs = own > 0 && given != own;
  if (differs) prctl(PR_SET_TIMERSLACK, given);
  const int result = __real_pthread_create(thread, attributes, run, argument);
  if (differs) prctl(PR_SET_TIMERSLACK, own);
  return result;
}
