// The library's log, which GNU Radio's configuration steers. A block's own d_logger is not used: see make_logger.
#pragma once

#include <gnuradio/logger.h>
#include <gnuradio/prefs.h>
#include <private.h>
#include <spdlog/sinks/stdout_sinks.h>

namespace gocuda {

// The logger is never destroyed, as threads may log during exit. Standard output may carry a program's samples, so lines that
// GNU Radio's configuration sends there go to standard error.
inline gr::logger *make_logger() {
  auto *logger = new gr::logger("gocuda");
  if (gr::prefs::singleton()->get_string("LOG", "log_file", "") == "stdout") {
    logger->d_logger->sinks() = {std::make_shared<spdlog::sinks::stderr_sink_mt>()};
    logger->d_logger->set_pattern(gr::logging::default_pattern);
  }
  return logger;
}

inline void log_line(gocuda_level level, const char *line) noexcept {
  static gr::logger *const logger = make_logger();
  if (level == GOCUDA_INFO) logger->info("{}", line);
  if (level == GOCUDA_WARNING) logger->warn("{}", line);
  if (level == GOCUDA_ERROR) logger->error("{}", line);
}

}  // namespace gocuda
