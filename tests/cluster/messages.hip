// Two ranks that pass GPU memory to MPI, rightly and wrongly. See mpi_test.cpp.
#include <mpi.h>

#include <map>
#include <string>

#include "cluster/scenarios.h"

int rank = 0;
int other = 0;
const MPI_Comm kWorld = MPI_COMM_WORLD;

int* newSource() {
  int* ints = newInts();
  countFrom<<<1, kCount>>>(ints, 1000 * rank);
  OK(hipDeviceSynchronize());
  return ints;
}

// The kernel computes with what arrived.
void expectDoubled(int* received, int first) {
  twice<<<1, kCount>>>(received, received);
  REQUIRE(valueAt(received + 3) == 2 * (first + 3));
}

void exchangeEndingWith(void (*complete)(MPI_Request*)) {
  int* out = newSource();
  int* in = newInts();
  MPI_Request requests[2];
  MPI_Irecv(in, kCount, MPI_INT, other, 0, kWorld, &requests[0]);
  MPI_Isend(out, kCount, MPI_INT, other, 0, kWorld, &requests[1]);
  complete(requests);
  countFrom<<<1, kCount>>>(out, 0);
  expectDoubled(in, 1000 * other);
}

void everyCompletion() {
  exchangeEndingWith([](MPI_Request* both) { MPI_Waitall(2, both, MPI_STATUSES_IGNORE); });
  exchangeEndingWith([](MPI_Request* both) {
    MPI_Wait(both, MPI_STATUS_IGNORE);
    for (int done = 0; done == 0;) MPI_Test(both + 1, &done, MPI_STATUS_IGNORE);
  });
  exchangeEndingWith([](MPI_Request* both) {
    int index = 0;
    MPI_Waitany(2, both, &index, MPI_STATUS_IGNORE);
    for (int done = 0; done == 0;) MPI_Testany(2, both, &index, &done, MPI_STATUS_IGNORE);
  });
  exchangeEndingWith([](MPI_Request* both) {
    for (int count = 0, indices[2]; count != MPI_UNDEFINED;)
      MPI_Waitsome(2, both, &count, indices, MPI_STATUSES_IGNORE);
  });
  exchangeEndingWith([](MPI_Request* both) {
    for (int done = 0; done == 0;) MPI_Testall(2, both, &done, MPI_STATUSES_IGNORE);
  });
}

void persistent(bool waitsFirst) {
  int* out = newSource();
  int* in = newInts();
  MPI_Request requests[2];
  MPI_Recv_init(in, kCount, MPI_INT, other, 0, kWorld, &requests[0]);
  MPI_Send_init(out, kCount, MPI_INT, other, 0, kWorld, &requests[1]);
  for (int turn = 0; turn < 3; turn++) {
    MPI_Startall(2, requests);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    twice<<<1, kCount>>>(in, in);
    if (waitsFirst) OK(hipDeviceSynchronize());
  }
  for (MPI_Request& request : requests) MPI_Request_free(&request);
}

void collectives() {
  int* out = newSource();
  int* sums = newInts();
  MPI_Allreduce(MPI_IN_PLACE, out, kCount, MPI_INT, MPI_MAX, kWorld);
  MPI_Alltoall(out, kCount / 2, MPI_INT, sums, kCount / 2, MPI_INT, kWorld);
  expectDoubled(sums, 1000 + rank * kCount / 2);

  int* gathered = newInts();
  const int counts[2] = {kCount - 6, 6};
  const int places[2] = {6, 0};
  MPI_Gatherv(out, counts[rank], MPI_INT, gathered, counts, places, MPI_INT, 0, kWorld);
  // The root only reads, so its kernel may too.
  if (rank == 0) twice<<<1, kCount>>>(sums, gathered);
  MPI_Bcast(gathered, kCount, MPI_INT, 0, kWorld);
  OK(hipDeviceSynchronize());
  expectDoubled(gathered, 1000);
  MPI_Send(out + kCount, kCount, MPI_INT, MPI_PROC_NULL, 0, kWorld);
}

// While a kernel is queued, the checker closes every pinned page, and another rank copies straight from
// these.
void pinnedBesideKernel() {
  constexpr int kLarge = 1 << 18;
  int* buffer = nullptr;
  OK(hipHostMalloc(&buffer, 2 * kLarge * sizeof(int)));
  for (int i = 0; i < kLarge; i++) buffer[i] = rank;
  countFrom<<<1, kCount>>>(newInts(), 0);
  MPI_Sendrecv(buffer, kLarge, MPI_INT, other, 0, buffer + kLarge, kLarge, MPI_INT, other, 0, kWorld,
               MPI_STATUS_IGNORE);
  REQUIRE(buffer[2 * kLarge - 1] == other);
}

void sendBeforeCopyEnds() {
  int* staging = nullptr;
  OK(hipHostMalloc(&staging, kCount * sizeof(int)));
  OK(hipMemcpyAsync(staging, newSource(), kCount * sizeof(int), hipMemcpyDeviceToHost, nullptr));
  MPI_Bcast(staging, kCount, MPI_INT, 0, kWorld);
}

void useBeforeWait(bool frees) {
  int* in = newSource();
  MPI_Request request;
  MPI_Irecv(in, kCount, MPI_INT, other, 0, kWorld, &request);
  if (frees) OK(hipFree(in));
  if (!frees) twice<<<1, kCount>>>(newInts(), in);
  MPI_Cancel(&request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

void overrun() {
  std::vector<int> host(2 * kCount);
  MPI_Sendrecv(newSource() + 1, kCount, MPI_INT, other, 0, host.data(), kCount, MPI_INT, other, 0, kWorld,
               MPI_STATUS_IGNORE);
}

void abortAfterRace() {
  int* ints = newInts();
  if (rank == 1) countFrom<<<1, kCount>>>(ints, 0);
  MPI_Bcast(ints, kCount, MPI_INT, 1, kWorld);
  if (rank == 1) MPI_Abort(kWorld, 3);
  MPI_Barrier(kWorld);
}

int main(int count, char** arguments) {
  MPI_Init(&count, &arguments);
  MPI_Comm_rank(kWorld, &rank);
  other = 1 - rank;
  const std::map<std::string, void (*)()> scenarios{{"completions", everyCompletion},
                                                    {"persistent", [] { persistent(true); }},
                                                    {"collectives", collectives},
                                                    {"pinned", pinnedBesideKernel},
                                                    {"restart-early", [] { persistent(false); }},
                                                    {"staged-early", sendBeforeCopyEnds},
                                                    {"use-before-wait", [] { useBeforeWait(false); }},
                                                    {"free-before-wait", [] { useBeforeWait(true); }},
                                                    {"overrun", overrun},
                                                    {"abort", abortAfterRace}};
  for (int i = 1; i < count; i++) {
    scenarios.at(arguments[i])();
    if (i + 1 < count) OK(hipDeviceSynchronize());
  }
  MPI_Finalize();
}
