// A block's function starts with the parameters PACKET. Its indices count elements, from the start of the packet.
//
//   packet->count    how many outputs the packet has
//   EACH_OUTPUT(i)   divides this group's share of them among the lanes
//   PUT(i, y)        stores one
//   packet->length   how many elements it has of the first input, and GET(i) reads one
//   LENGTH(port)     the same of any input, whose elements start at index FIRST(port)
//   EACH_INPUT(DO)   expands to DO(port, read) for each input, where read(n) gives its element n
//   DETAILS          points to the rest of the packet's row
//   REAL_DETAIL(i)   is one of those that kernel.RealDetail has made
//   packet->shared   has two words for each lane, which all lanes can read. WORKSPACE(T) points to those of Packets.Workspace
//   packet->index    is the packet's row, of PARAMS.packet_count. packet_at gives that of another

typedef struct {
  GLOBAL const i64 *row;
  LOCAL u32 *shared;
  i64 out, in;
  // The group's share of the outputs is from lo up to hi.
  int index, count, lo, hi, length;
} Packet;

#define PACKET INPUTS, const Packet *packet
#define EACH_OUTPUT(i) INDEPENDENT for (int i = packet->lo + lane; i < packet->hi; i += LANES)
#define PUT(i, y) OUTPUT(packet->out + (i), y)
#define GET(i) INPUT(packet->in + (i))
#define FIRST(port) packet->row[2 + 2 * (port)]
#define LENGTH(port) ((int)packet->row[3 + 2 * (port)])
#define DETAILS (packet->row + 2 + 2 * PORTS)
#define REAL_DETAIL(i) (*(GLOBAL const f32 *)(DETAILS + (i)))
#define WORKSPACE(T) ((LOCAL T *)(packet->shared + 2 * LANES))

DEVICE Packet packet_at(const Stage *s, int index, int slice, LOCAL u32 *shared) {
  GLOBAL const i64 *row = AT(const i64, PARAMS.packets) + index * PARAMS.row_words;
  const int count = (int)row[1], each = MAX(CEIL_DIV(count, (int)PARAMS.slices), TILE);
  const int lo = (int)MIN((i64)slice * each, count), hi = MIN(lo + each, count);
  const Packet packet = {row, shared, row[0], PORTS > 0 ? row[2] : 0, index, count, lo, hi, PORTS > 0 ? (int)row[3] : 0};
  return packet;
}

// Returns the sum of all lanes' values. Every lane must call it, and it is a barrier.
DEVICE f32 sum_of_lanes(const Packet *packet, f32 value) {
  LOCAL f32 *values = (LOCAL f32 *)packet->shared;
  values[lane] = value;
  BARRIER;
  f32 sum = 0;
  for (int other = 0; other < LANES; other++) sum += values[other];
  BARRIER;
  return sum;
}

// Returns the place of the first of the largest of some numbers in shared memory, none of which may be negative. Every lane
// must call it, and it begins and ends with a barrier. NaN is never the largest, and 0 is the place if all are that.
DEVICE int place_of_largest(const Packet *packet, LOCAL const f32 *values, int count) {
  const int run = CEIL_DIV(count, LANES);
  LOCAL f32 *peaks = (LOCAL f32 *)packet->shared + LANES;
  f32 peak = -1;
  int place = 0;
  BARRIER;
  for (int i = lane * run; i < MIN((lane + 1) * run, count); i++) {
    if (values[i] > peak) peak = values[i], place = i;
  }
  packet->shared[lane] = place, peaks[lane] = peak;
  BARRIER;
  int best = 0;
  peak = -1;
  for (int other = 0; other < CEIL_DIV(count, run); other++) {
    if (peaks[other] > peak) peak = peaks[other], best = other;
  }
  place = packet->shared[best];
  BARRIER;
  return place;
}

// kernel: each_packet
STAGE {
  SHARED u32 shared[2 * LANES + WORKSPACE_WORDS] ALIGNED(8);
  OPEN_JOB;
  const Params p = PARAMS;
  if (GROUP >= p.packet_count * p.slices) return;
  const Packet packet = packet_at(s, GROUP / (int)p.slices, GROUP % (int)p.slices, shared);
  if (packet.lo == packet.hi) return;
#ifdef ON_CPU
  WITH_CHECKS(COMPUTE);
#else
  const bool checked = s->job.checked;
  COMPUTE;
#endif
}

// kernel: join_packet
#define JOIN_INPUT(port, read)                                      \
  {                                                                 \
    const int lo = MAX(at, packet->lo), hi = MIN(at + LENGTH(port), packet->hi); \
    const i64 first = FIRST(port) + lo - at;                        \
    EACH(i, hi - lo) PUT(lo + i, read(first + i));                  \
    at += LENGTH(port);                                             \
  }

DEVICE void join_packet(PACKET) {
  int at = 0;
  EACH_INPUT(JOIN_INPUT)
  at = MAX(at, packet->lo);
  EACH(i, packet->hi - at) PUT(at + i, typed(zero, Out)());
}
