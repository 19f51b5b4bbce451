#include "check/mpi/calls.h"

#include <cctype>

namespace wavetank::check::mpi {
namespace {

using Role = Call::Role;
using Shape = Buffer::Shape;
using Who = Buffer::Who;

Buffer reads(int pointer, int count, int datatype, Shape shape = Shape::Once, Who who = Who::Everybody) {
  return {false, pointer, count, datatype, shape, who};
}

Buffer writes(int pointer, int count, int datatype, Shape shape = Shape::Once, Who who = Who::Everybody) {
  return {true, pointer, count, datatype, shape, who};
}

Buffer sends(int pointer, int peer) {
  return {false, pointer, pointer + 1, pointer + 2, Shape::Once, Who::Everybody, peer};
}
Buffer receives(int pointer, int peer) {
  return {true, pointer, pointer + 1, pointer + 2, Shape::Once, Who::Everybody, peer};
}
Buffer readsSome(int pointer) { return reads(pointer, kNone, kNone, Shape::Unknown); }
Buffer writesSome(int pointer) { return writes(pointer, kNone, kNone, Shape::Unknown); }

class Table {
 public:
  Table() {
    addMessages();
    addCollectives();
    addOthers();
    addCompletions();
  }

  std::vector<Call> all;

 private:
  void add(const std::string& name, std::vector<Buffer> buffers, int communicator = kNone) {
    all.push_back({"MPI_" + name, Role::Transfers, std::move(buffers), communicator});
  }

  // Also adds the form that does not wait.
  void addBoth(std::string name, const std::vector<Buffer>& buffers, int communicator, int request) {
    add(name, buffers, communicator);
    name[0] = static_cast<char>(std::tolower(name[0]));
    add("I" + name, buffers, communicator);
    all.back().requests.array = request;
  }

  void addCollective(const std::string& name, const std::vector<Buffer>& buffers, int communicator) {
    addBoth(name, buffers, communicator, communicator + 1);
  }

  void addMessages() {
    for (const std::string name : {"Send", "Bsend", "Ssend", "Rsend", "Recv"}) {
      const Buffer buffer = name == "Recv" ? receives(0, 3) : sends(0, 3);
      addBoth(name, {buffer}, kNone, 6);
      all.push_back({"MPI_" + name + "_init", Role::Prepares, {buffer}, kNone, {.array = 6}});
    }
    addBoth("Mrecv", {receives(0, kNone)}, kNone, 4);
    addBoth("Sendrecv", {sends(0, 3), receives(5, 8)}, kNone, 11);
    addBoth("Sendrecv_replace", {sends(0, 3), receives(0, 5)}, kNone, 8);
  }

  void addCollectives() {
    constexpr Shape kOnce = Shape::Once;
    constexpr Shape kEach = Shape::ForEachRank;
    constexpr Shape kDisplaced = Shape::Displaced;
    addCollective("Bcast", {reads(0, 1, 2, kOnce, Who::Root), writes(0, 1, 2, kOnce, Who::Others)}, 4);
    addCollective("Reduce", {reads(0, 2, 3), writes(1, 2, 3, kOnce, Who::Root)}, 6);
    for (const char* name : {"Allreduce", "Scan", "Exscan"})
      addCollective(name, {reads(0, 2, 3), writes(1, 2, 3)}, 5);
    addCollective("Reduce_scatter_block", {reads(0, 2, 3, kEach), writes(1, 2, 3)}, 5);
    addCollective("Reduce_scatter", {reads(0, 2, 3, Shape::AllCounts), writes(1, 2, 3, Shape::OwnCount)}, 5);
    addCollective("Gather", {reads(0, 1, 2), writes(3, 4, 5, kEach, Who::Root)}, 7);
    addCollective("Gatherv", {reads(0, 1, 2), writes(3, 4, 6, kDisplaced, Who::Root)}, 8);
    addCollective("Scatter", {reads(0, 1, 2, kEach, Who::Root), writes(3, 4, 5)}, 7);
    addCollective("Scatterv", {reads(0, 1, 3, kDisplaced, Who::Root), writes(4, 5, 6)}, 8);
    addCollective("Allgather", {reads(0, 1, 2), writes(3, 4, 5, kEach)}, 6);
    addCollective("Allgatherv", {reads(0, 1, 2), writes(3, 4, 6, kDisplaced)}, 7);
    addCollective("Alltoall", {reads(0, 1, 2, kEach), writes(3, 4, 5, kEach)}, 6);
    addCollective("Alltoallv", {reads(0, 1, 3, kDisplaced), writes(4, 5, 7, kDisplaced)}, 8);
    for (const char* name : {"Alltoallw", "Neighbor_alltoallv", "Neighbor_alltoallw"})
      addCollective(name, {readsSome(0), writesSome(4)}, 8);
    addCollective("Neighbor_allgather", {reads(0, 1, 2), writesSome(3)}, 6);
    addCollective("Neighbor_allgatherv", {reads(0, 1, 2), writesSome(3)}, 7);
    addCollective("Neighbor_alltoall", {readsSome(0), writesSome(3)}, 6);
  }

  // Those that end later count as ending with the call, which can hide a race but invents none.
  void addOthers() {
    add("Pack", {reads(0, 1, 2), writesSome(3)});
    add("Unpack", {readsSome(0), writes(3, 4, 5)});
    add("Reduce_local", {reads(0, 2, 3), writes(1, 2, 3)});
    for (const char* name : {"Put", "Rput", "Accumulate", "Raccumulate"}) add(name, {sends(0, 3)});
    for (const char* name : {"Get", "Rget"}) add(name, {receives(0, 3)});
    add("Fetch_and_op", {writesSome(1)});
    add("Compare_and_swap", {writesSome(2)});
    add("Win_create", {writesSome(0)});
    for (const std::string form : {"", "_all", "_shared", "_at", "_at_all"}) {
      const int pointer = form.starts_with("_at") ? 2 : 1;
      for (const char* start : {"File_read", "File_iread"}) add(start + form, {receives(pointer, kNone)});
      for (const char* start : {"File_write", "File_iwrite"}) add(start + form, {sends(pointer, kNone)});
    }
  }

  void addCompletions() {
    const auto on = [this](const std::string& name, Role role, Requests requests) {
      all.push_back({"MPI_" + name, role, {}, kNone, requests});
    };
    on("Start", Role::Starts, {.array = 0});
    on("Startall", Role::Starts, {.array = 1, .count = 0});
    on("Wait", Role::Completes, {.array = 0});
    on("Waitall", Role::Completes, {.array = 1, .count = 0});
    on("Test", Role::Completes, {.array = 0, .flag = 1});
    on("Testall", Role::Completes, {.array = 1, .count = 0, .flag = 2});
    on("Waitany", Role::Completes, {.array = 1, .count = 0, .index = 2});
    on("Testany", Role::Completes, {.array = 1, .count = 0, .flag = 3, .index = 2});
    for (const char* name : {"Waitsome", "Testsome"})
      on(name, Role::Completes, {.array = 1, .count = 0, .index = 3, .indexCount = 2});
    on("Request_get_status", Role::Completes, {.flag = 1});  // it takes the request itself
    on("Request_free", Role::FreesRequest, {.array = 0});
    on("Type_free", Role::FreesDatatype, {});
    on("Abort", Role::Aborts, {});
  }
};

}  // namespace

const std::vector<Call>& calls() {
  static const auto* const table = new Table;
  return table->all;
}

}  // namespace wavetank::check::mpi
