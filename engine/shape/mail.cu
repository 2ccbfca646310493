// Lets the groups of a job hand words to those of later tiles, while all are running. Each tile has a box of MAILBOX words.
//
// A group's tile is not its own number, but that of a ticket which it draws as it starts. So it waits only for groups
// that have started too, in whatever order the device runs them.
//
// A word is stored together with its job's stamp, so it needs no fence, and no box is ever cleared. The first box is
// the counter: of jobs in its upper half, and of this job's tickets in its lower.

#if defined(__CUDACC_RTC__)
#define FETCH_ADD(at, amount) atomicAdd(at, amount)
#define PAUSE
#elif defined(ON_CPU)
int sched_yield(void);
#define FETCH_ADD(at, amount) __atomic_fetch_add(at, amount, __ATOMIC_RELAXED)
#define PAUSE sched_yield()
#else
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#define FETCH_ADD(at, amount) atom_add(at, amount)
#define PAUSE
#endif

typedef struct {
  int tile;
  u32 stamp;
} Ticket;

// One lane of each group that has a tile draws, once. The last to do so readies the counter for the next job.
DEVICE u64 draw_ticket(const Stage *s) {
  if (s->job.count <= TILE) return 0;
  GLOBAL u64 *counter = AT(u64, s->job.scratch);
  const u64 drawn = FETCH_ADD(counter, (u64)1), taken = (u64)(u32)drawn + 1;
  if ((i64)taken * TILE >= s->job.count) FETCH_ADD(counter, ((u64)1 << 32) - taken);
  return drawn;
}

// No stamp is 0, which a new box holds.
DEVICE Ticket read_ticket(u64 drawn) {
  Ticket ticket = {(int)(u32)drawn, (u32)(drawn >> 32) | 1u << 31};
  return ticket;
}

DEVICE volatile GLOBAL u64 *box_of(const Stage *s, int tile) { return AT(u64, s->job.scratch) + (i64)(tile + 1) * MAILBOX; }

// Puts words in the group's own box, from a place on.
DEVICE void post(const Stage *s, Ticket ticket, int place, const u32 *words, int count) {
  UNROLL for (int k = 0; k < count; k++) box_of(s, ticket.tile)[place + k] = (u64)ticket.stamp << 32 | words[k];
}

// Waits for the words that an earlier tile posts.
DEVICE void collect(const Stage *s, Ticket ticket, int tile, int place, u32 *words, int count) {
  for (;;) {
    u32 stale = 0;
    UNROLL for (int k = 0; k < count; k++) {
      const u64 word = box_of(s, tile)[place + k];
      words[k] = (u32)word;
      stale |= (u32)(word >> 32) ^ ticket.stamp;
    }
    if (!stale) return;
    PAUSE;
  }
}
