/* Provokes the stall that capi/threads.go describes, and fails if a call takes seconds. Run it with GOGC=1.
 *
 * The main thread allocates, so that Go stops the world for its garbage collector again and again. The other threads
 * return from Go as often as they can, and wait in C while the main thread is in a call, as blocks wait for each other.
 * All run on one core, so that a thread is often preempted on its way back to C. */
#define _GNU_SOURCE
#include <gocuda.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { THREADS = 7, NUMBERS = 1 << 14, STALL_SECONDS = 5 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool allocating;

static void *call_and_wait(void *unused) {
  for (;;) {
    gocuda_abi_version();
    if (allocating) {
      pthread_mutex_lock(&mutex);
      pthread_mutex_unlock(&mutex);
    }
  }
  return unused;
}

/* The argument is the seconds to go on for. */
int main(int count, char **arguments) {
  static double numbers[NUMBERS][2];
  gocuda_values *values = gocuda_values_new();

  cpu_set_t core;
  CPU_ZERO(&core);
  CPU_SET(sched_getcpu(), &core);
  sched_setaffinity(0, sizeof core, &core);
  pthread_t thread;
  for (int i = 0; i < THREADS; i++) pthread_create(&thread, NULL, call_and_wait, NULL);

  for (time_t end = time(NULL) + atoi(arguments[1]); time(NULL) < end;) {
    alarm(STALL_SECONDS);
    usleep(200);
    pthread_mutex_lock(&mutex);
    allocating = 1;
    gocuda_values_put(values, "numbers", numbers[0], NUMBERS, 1);
    allocating = 0;
    pthread_mutex_unlock(&mutex);
  }
}
