// The tag through which twins find each other. It lies on item 0 of a twin's output, hidden from every reader's
// get_tags_in_range, so no block sees it and the scheduler does not pass it on. Twins read it from the buffer itself.
#pragma once

#include <gnuradio/block.h>
#include <gnuradio/buffer.h>
#include <gnuradio/buffer_reader.h>

namespace gocuda {

inline pmt::pmt_t alias_key() { return pmt::intern("gocuda_alias"); }

inline void put_alias_tag(gr::buffer &buffer, const pmt::pmt_t &alias) {
  {
    // After an unlock, the first space_available() prunes tags by the last run's counts, and would drop this one.
    gr::thread::scoped_lock guard(*buffer.mutex());
    buffer.space_available();
  }
  gr::tag_t tag;
  tag.offset = 0;
  tag.key = alias_key();
  tag.value = alias;
  buffer.add_item_tag(tag);
  for (size_t i = 0; i < buffer.nreaders(); i++) buffer.remove_item_tag(tag, buffer.reader(i)->link()->unique_id());
}

// Returns "" if there is none.
inline std::string read_alias_tag(gr::buffer &buffer) {
  gr::thread::scoped_lock guard(*buffer.mutex());
  for (auto entry = buffer.get_tags_begin(); entry != buffer.get_tags_upper_bound(0); ++entry) {
    const gr::tag_t &tag = entry->second;
    if (pmt::eq(tag.key, alias_key()) && pmt::is_symbol(tag.value)) return pmt::symbol_to_string(tag.value);
  }
  return "";
}

}  // namespace gocuda
