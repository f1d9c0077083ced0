// A submission queue as in GPU-initiated storage. Producers draw tickets, fill the slots of a ring in any order and
// move the tail in the order of their tickets. Thread 0 plays the controller, which drains the ring. The ring has room
// for half of the commands, so its slots are used twice.
// gpubmc: --grid 2 --block 2 => verified
// gpubmc: --grid 8 --block 8 -DBUG => data-race
#include "common.cuh"

struct Command {
  unsigned ticket, sector;
};

__device__ Word tickets, head, tail;

__device__ unsigned depth() { return population() / 2; }

__device__ void submit(Command* ring, unsigned sector) {
  const unsigned ticket = tickets.fetch_add(1, kRelaxed);
  while (ticket >= head.load(kAcquire) + depth()) {
  }
  ring[ticket % depth()] = {ticket, sector};
  TWIN == 2 ? await_politely(tail, ticket) : await(tail, ticket);
  TWIN == 1 ? void(tail.fetch_add(1, CRUCIAL(kRelease))) : tail.store(ticket + 1, CRUCIAL(kRelease));
}

__device__ void drain(const Command* ring, unsigned* served) {
  for (unsigned next = 0; next < population() - 1; ++next) {
    while (tail.load(kAcquire) <= next) {
    }
    const Command command = ring[next % depth()];
    assert(command.ticket == next);
    served[next] = command.sector;
    head.store(next + 1, kRelease);
  }
}

__global__ void queue(Command* ring, const unsigned* sectors, unsigned* served) {
  if (self() == 0) {
    drain(ring, served);
  } else {
    submit(ring, sectors[self()]);
  }
}
