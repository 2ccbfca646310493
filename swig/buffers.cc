#include "buffers.h"

#include <gnuradio/block_detail.h>
#include <gnuradio/buffer_double_mapped.h>
#include <gnuradio/tagged_stream_block.h>
#include <private.h>
#include <unistd.h>

#include <climits>
#include <numeric>

#include "native_block.h"
#include "paced_buffer.h"
#include "topology.h"
#include "user_caps.h"

namespace gocuda {
namespace {

int port_of(const gr::buffer_sptr &buffer) {
  int port = 0;
  while (buffer->link()->detail()->output(port) != buffer) port++;
  return port;
}

// GNU Radio makes room for twice the input that a reader needs for one output multiple.
long items_for_reader(const gr::block &reader, long history) {
  return static_cast<long>(std::min<double>(2 * (reader.output_multiple() / reader.relative_rate() + history), INT_MAX));
}

// A block with a general_work of its own may be right only for the call sizes that stock's buffers allow, as DVB-T's are.
bool takes_any_call_size(const gr::block_sptr &block) {
  const bool source_or_sink = block->detail()->source_p() || block->detail()->sink_p();
  return as_twin(block) || block->fixed_rate() || (source_or_sink && !dynamic_cast<gr::tagged_stream_block *>(block.get()));
}

// A stock block's start() runs concurrently with ours, and may use its buffers. The scheduler sets threaded once that has returned.
void await_start(const gr::block_sptr &block) {
  while (!as_twin(block) && !__atomic_load_n(&block->detail()->threaded, __ATOMIC_ACQUIRE)) usleep(100);
}

void replace(const gr::buffer_sptr &old, int port, const gr::buffer_sptr &fresh) {
  const Blocks readers = readers_of(*old);
  await_start(old->link());
  std::for_each(readers.begin(), readers.end(), await_start);
  std::lock_guard guard(topology_mutex);
  for (const gr::block_sptr &reader : readers) {
    gr::block_detail &ports = *reader->detail();
    for (int input = 0; input < ports.ninputs(); input++) {
      const gr::buffer_reader_sptr was = ports.input(input);
      // What is available so far are the zeros of the block's history.
      if (was->buffer() == old) ports.set_input(input, gr::buffer_add_reader(fresh, was->items_available(), reader, was->sample_delay()));
    }
  }
  for (auto entry = old->get_tags_begin(); entry != old->get_tags_end(); ++entry) fresh->add_item_tag(entry->second);
  old->link()->detail()->set_output(port, fresh);
}

}  // namespace

long stock_items(gr::buffer &buffer, int port) {
  const gr::block_sptr writer = buffer.link();
  const long item_bytes = buffer.get_sizeof_item(), multiple = writer->output_multiple();
  long items = std::max({default_buffer_bytes() / item_bytes, 2 * multiple, writer->min_output_buffer(port)});
  items -= items % multiple;
  if (const NativeBlock *twin = as_twin(writer)) items = std::max<long>(items, 2 * gocuda_block_packet(twin->handle()));
  for (const gr::block_sptr &reader : readers_of(buffer)) {
    const NativeBlock *twin = as_twin(reader);
    items = std::max(items, items_for_reader(*reader, twin ? layout_of(twin->handle()).history : reader->history()));
  }
  const long page = sysconf(_SC_PAGESIZE), granule = page / std::gcd(item_bytes, page);
  return (items + granule - 1) / granule * granule;
}

long items_for_stock_readers(gr::buffer &buffer) {
  const bool configured = default_buffer_bytes() != 64 << 10;
  long items = configured ? default_buffer_bytes() / buffer.get_sizeof_item() : 0;
  for (const gr::block_sptr &reader : readers_of(buffer)) {
    if (!as_twin(reader)) items = std::max(items, items_for_reader(*reader, reader->history()));
  }
  return items;
}

void fit_buffer(const gr::buffer_sptr &buffer, long times) {
  auto paced = std::dynamic_pointer_cast<PacedBuffer>(buffer);
  if (const gr::buffer &kind = *buffer; !paced && typeid(kind) != typeid(gr::buffer_double_mapped)) return;  // a custom buffer

  const gr::block_sptr writer = buffer->link();
  const Blocks readers = readers_of(*buffer);
  const int port = port_of(buffer);
  const long stock = stock_items(*buffer, port), size = buffer->bufsize();
  const auto allocate = [&](long items) { return gr::make_buffer(items, buffer->get_sizeof_item(), 1, 1, writer); };
  long large = 0;
  for (const gr::block_sptr &reader : readers) {
    if (const NativeBlock *twin = as_twin(reader)) large = std::max<long>(large, layout_of(twin->handle()).input_items);
  }

  if (!std::all_of(readers.begin(), readers.end(), takes_any_call_size)) {
    if (size > stock) replace(buffer, port, allocate(stock));
    return;
  }
  if (as_twin(writer) || (!paced && (large <= stock || user_cap(*writer, port) < large))) return;
  if (!paced) {
    large = std::min({times * large, user_cap(*writer, port), long{INT_MAX}});
    paced = std::make_shared<PacedBuffer>(size < large ? allocate(large) : buffer, writer);
    replace(buffer, port, paced);
    writer->set_max_output_buffer(port, paced->bufsize());
  }
  paced->restart(stock, takes_any_call_size(writer));
}

}  // namespace gocuda
