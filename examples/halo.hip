// Heat flow on a plate that is split by columns over MPI ranks. The ranks pass device memory straight to MPI,
// and update their inner columns while the outer ones travel. Any number of ranks prints the same checksum.
//
// With the argument `early`, a rank sends before its stream has finished.
#include <hip/hip_runtime.h>
#include <mpi.h>

#include <cstdio>
#include <cstring>
#include <utility>

constexpr int kRows = 64;
constexpr int kColumns = 256;
constexpr int kSteps = 20;

void require(hipError_t status) {
  if (status == hipSuccess) return;
  std::fprintf(stderr, "%s\n", hipGetErrorString(status));
  MPI_Abort(MPI_COMM_WORLD, 1);
}

// A rank's columns are 1 to `width`, with a copy of a neighbour's on each side. A block is a column.
__global__ void heat(double* plate, int width, int firstColumn) {
  const int column = firstColumn + blockIdx.x - 1;
  const bool isOwn = blockIdx.x >= 1 && blockIdx.x <= width;
  plate[threadIdx.x * (width + 2) + blockIdx.x] = isOwn ? (column * 7 + threadIdx.x * 13) % 101 : 0;
}

__global__ void relax(double* next, const double* plate, int width, int first) {
  const int pitch = width + 2;
  const int at = threadIdx.x * pitch + first + blockIdx.x;
  const double above = threadIdx.x > 0 ? plate[at - pitch] : 0;
  const double below = threadIdx.x < kRows - 1 ? plate[at + pitch] : 0;
  next[at] = (plate[at - 1] + plate[at + 1] + above + below) / 4;
}

// Integers add up alike in any order.
__global__ void addUp(unsigned long long* sum, const double* plate, int width, int firstColumn) {
  const unsigned long long bits = __double_as_longlong(plate[threadIdx.x * (width + 2) + 1 + blockIdx.x]);
  atomicAdd(sum, bits * (2 * ((firstColumn + blockIdx.x) * kRows + threadIdx.x) + 1));
}

int main(int count, char** arguments) {
  MPI_Init(&count, &arguments);
  const bool sendsEarly = count > 1 && std::strcmp(arguments[1], "early") == 0;
  int rank = 0;
  int ranks = 0;
  int devices = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  require(hipGetDeviceCount(&devices));
  require(hipSetDevice(rank % devices));

  const int firstColumn = kColumns * rank / ranks;
  const int width = kColumns * (rank + 1) / ranks - firstColumn;
  if (width < 3) require(hipErrorInvalidValue);
  const int left = rank > 0 ? rank - 1 : MPI_PROC_NULL;
  const int right = rank < ranks - 1 ? rank + 1 : MPI_PROC_NULL;
  MPI_Datatype column;
  MPI_Type_vector(kRows, 1, width + 2, MPI_DOUBLE, &column);
  MPI_Type_commit(&column);

  hipStream_t stream;
  require(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
  double* plate = nullptr;
  double* next = nullptr;
  for (double** buffer : {&plate, &next}) {
    require(hipMalloc(buffer, kRows * (width + 2) * sizeof(double)));
    heat<<<width + 2, kRows, 0, stream>>>(*buffer, width, firstColumn);
  }
  require(hipStreamSynchronize(stream));

  for (int step = 0; step < kSteps; step++) {
    MPI_Request requests[4];
    MPI_Irecv(plate, 1, column, left, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Irecv(plate + width + 1, 1, column, right, 0, MPI_COMM_WORLD, &requests[1]);
    MPI_Isend(plate + 1, 1, column, left, 0, MPI_COMM_WORLD, &requests[2]);
    MPI_Isend(plate + width, 1, column, right, 0, MPI_COMM_WORLD, &requests[3]);
    relax<<<width - 2, kRows, 0, stream>>>(next, plate, width, 2);
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
    for (const int edge : {1, width}) relax<<<1, kRows, 0, stream>>>(next, plate, width, edge);
    if (!sendsEarly) require(hipStreamSynchronize(stream));
    std::swap(plate, next);
  }

  unsigned long long* sum = nullptr;
  require(hipMalloc(&sum, sizeof *sum));
  require(hipMemsetAsync(sum, 0, sizeof *sum, stream));
  addUp<<<width, kRows, 0, stream>>>(sum, plate, width, firstColumn);
  require(hipStreamSynchronize(stream));
  unsigned long long total = 0;
  MPI_Reduce(sum, &total, 1, MPI_UNSIGNED_LONG_LONG, MPI_SUM, 0, MPI_COMM_WORLD);
  if (rank == 0) std::printf("checksum %016llx\n", total);

  for (void* buffer : {static_cast<void*>(plate), static_cast<void*>(next), static_cast<void*>(sum)})
    require(hipFree(buffer));
  require(hipStreamDestroy(stream));
  MPI_Type_free(&column);
  MPI_Finalize();
}
