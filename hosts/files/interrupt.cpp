#include "files/interrupt.hpp"

#include <atomic>
#include <csignal>

#include "base/error.hpp"

namespace relume::files {
namespace {

std::atomic<int> waiting_signal{0};
std::atomic<int> delays{0};

// Dying of the signal, as opposed to exiting, tells a shell's loop to stop too.
void deliver(int signal) {
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void on_signal(int signal) {
  if (waiting_signal.exchange(signal) != 0 || delays == 0) deliver(signal);
}

void end_delay() {
  if (--delays == 0 && waiting_signal != 0) deliver(waiting_signal);
}

}  // namespace

void handle_interrupts() {
#ifdef _WIN32
  constexpr int hang_up = SIGBREAK;  // also raised when the console window closes
#else
  constexpr int hang_up = SIGHUP;
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  std::signal(SIGCHLD, SIG_DFL);  // a parent that ignores it would hide how ffmpeg ended
#endif
  for (const int signal : {SIGINT, SIGTERM, hang_up}) {
    if (std::signal(signal, on_signal) == SIG_IGN) std::signal(signal, SIG_IGN);  // as under nohup
  }
}

void stop_if_interrupted() {
  if (waiting_signal != 0) fail(Fault::file, "interrupted");
}

DelayInterrupts::DelayInterrupts() {
  ++delays;
  try {
    stop_if_interrupted();
  } catch (const Failure&) {
    end_delay();
    throw;
  }
}

DelayInterrupts::~DelayInterrupts() { end_delay(); }

}  // namespace relume::files
