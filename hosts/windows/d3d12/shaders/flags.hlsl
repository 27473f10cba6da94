// The hand-over inside a command list: announce the inputs, wait in slices, and judge the outcome. One thread.
cbuffer Constants : register(b0) {
  uint step;
  uint token;
  uint most_polls;
};

RWStructuredBuffer<uint> slot : register(u0);
RWStructuredBuffer<uint> host : register(u1);  // FlagWords, in the CPU's memory
RWStructuredBuffer<uint> state : register(u2);

static const uint announce = 0, wait = 1, judge = 2, trust = 3;
static const uint slot_captured = 0, slot_done = 16;
static const uint host_captured = 0, host_polls = 1, host_applied = 2, host_refused = 16;
static const uint state_waiting = 0, state_applies = 2, state_polls = 3;  // the first two words are the predicate

// Atomic, because a plain load may come from a cache or leave the loop.
bool is_done() {
  uint done;
  InterlockedOr(slot[slot_done], 0, done);
  return done == token;
}

[numthreads(1, 1, 1)]
void main() {
  if (step == announce) {
    uint earlier;
    InterlockedExchange(slot[slot_captured], token, earlier);
    host[host_captured] = token;
    state[state_waiting] = 1;
    state[state_waiting + 1] = 0;
    state[state_polls] = 0;
  } else if (step == wait) {
    bool answered = host[host_refused] == token;
    uint polls = 0;
    [loop] for (; polls < most_polls && !answered; ++polls) answered = is_done();
    state[state_waiting] = answered ? 0 : 1;
    state[state_polls] += polls;
  } else if (step == judge) {
    const bool applies = is_done() && host[host_refused] != token;
    state[state_applies] = applies ? 1 : 0;
    host[host_polls] = state[state_polls];
    host[host_applied] = applies ? token : 0;
  } else if (step == trust) {
    state[state_applies] = 1;
  }
}
