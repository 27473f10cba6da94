#pragma once

// Ctrl-C, SIGTERM and SIGHUP end the program at once, unless that would leave a temporary file behind.
namespace relume::files {

// Also turns a closed pipe and a file-size limit into errors from write().
void handle_interrupts();

// Fails if a signal is waiting for a DelayInterrupts to end.
void stop_if_interrupted();

// The last of these to end delivers the signal. A second signal does not wait.
class DelayInterrupts {
 public:
  DelayInterrupts();
  DelayInterrupts(const DelayInterrupts&) = delete;
  DelayInterrupts& operator=(const DelayInterrupts&) = delete;
  ~DelayInterrupts();
};

}  // namespace relume::files
