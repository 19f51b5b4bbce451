// Programs, kernels and their arguments.
#include <gtest/gtest.h>

#include <array>

#include "opencl/session.h"

namespace wavetank::test {
namespace {

struct Programs : Session, testing::Test {
  std::string logOf(cl_program program) const {
    std::string log(4096, '\0');
    ok(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, log.size(), log.data(), nullptr));
    return log;
  }

  static std::string binaryOf(cl_program program) {
    size_t size = 0;
    ok(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr));
    std::string binary(size, '\0');
    char* start = binary.data();
    ok(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof start, &start, nullptr));
    return binary;
  }

  cl_program load(const std::string& binary) {
    const size_t size = binary.size();
    const auto* start = reinterpret_cast<const unsigned char*>(binary.data());
    cl_program made = clCreateProgramWithBinary(context, 1, &device, &size, &start, nullptr, &status);
    return made ? own(made, clReleaseProgram) : nullptr;
  }

  cl_kernel mixed(cl_mem out, size_t wideBytes) {
    const struct {
      cl_char small = 1;
      cl_long large = 100;
    } pair;
    return kernel("mixed", out, Local{3}, cl_char{-2}, Local{wideBytes}, pair, cl_float3{{1, 20, 300}},
                  cl_mem{});
  }

  cl_int launchStatus(cl_kernel kernel, size_t global, size_t local) const {
    return clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &global, &local, 0, nullptr, nullptr);
  }
};

TEST_F(Programs, RangesHaveOffsetsAndDimensions) {
  const std::array<size_t, 3> offset{4, 5, 6};
  const std::array<size_t, 3> global{3, 1, 2};
  cl_mem out = bufferOf(Ints(6));
  ok(clEnqueueNDRangeKernel(queue, kernel("place", out), 3, offset.data(), global.data(), nullptr, 0, {},
                            {}));
  EXPECT_EQ(read(out), (Ints{3654, 3655, 3656, 3754, 3755, 3756}));
  ok(clEnqueueNDRangeKernel(queue, kernel("place", out), 2, offset.data(), global.data(), nullptr, 0, {},
                            {}));
  ok(clEnqueueTask(queue, kernel("place", out), 0, nullptr, nullptr));
  EXPECT_EQ(read(out), (Ints{1000, 2055, 2056, 3754, 3755, 3756}));
}

TEST_F(Programs, ALocalSizeIsFoundForAPrimeRange) {
  const size_t prime = 521;
  cl_mem data = bufferOf(Ints(prime, 1));
  ok(clEnqueueNDRangeKernel(queue, kernel("append", data, 2), 1, nullptr, &prime, nullptr, 0, {}, {}));
  EXPECT_EQ(read(data), Ints(prime, 12));
}

TEST_F(Programs, ArgumentsOfEveryKindArrive) {
  cl_mem out = makeBuffer(6);
  launch(queue, mixed(out, 3 * sizeof(cl_long4)), 512);
  EXPECT_EQ(read(out), (Ints{3, -6, 201, 321, 0, 1}));
}

TEST_F(Programs, KernelsDescribeThemselves) {
  std::array<char, 64> text{};
  ok(clGetKernelInfo(kernel("mixed"), CL_KERNEL_ATTRIBUTES, text.size(), text.data(), nullptr));
  EXPECT_STREQ(text.data(), "reqd_work_group_size(512,1,1)");
  ok(clGetKernelArgInfo(kernel("mixed"), 3, CL_KERNEL_ARG_TYPE_NAME, text.size(), text.data(), nullptr));
  EXPECT_STREQ(text.data(), "long4*");
  cl_bitfield qualifiers = 0;
  ok(clGetKernelArgInfo(kernel("countPositive"), 0, CL_KERNEL_ARG_TYPE_QUALIFIER, 8, &qualifiers, nullptr));
  EXPECT_EQ(qualifiers, CL_KERNEL_ARG_TYPE_CONST | CL_KERNEL_ARG_TYPE_RESTRICT);
}

TEST_F(Programs, PrintfHasScalarsStringsAndVectors) {
  cl_kernel print = kernel("print", 1, 2.5F);
  testing::internal::CaptureStdout();
  launch(queue, print, 1);
  ok(clFinish(queue));
  EXPECT_EQ(testing::internal::GetCapturedStdout(),
            "1: text  2.50 b 0x10000000000 2.500000e-01%\n1,2,-3|2.5,-2.5|1,2,3,ff|-1,-1\n");
}

TEST_F(Programs, ABinaryRunsAgainUnlessItIsCutShort) {
  const std::string binary = binaryOf(kernels());
  cl_program again = load(binary);
  ok(clBuildProgram(again, 0, nullptr, nullptr, nullptr, nullptr));
  cl_mem data = bufferOf({1});
  launch(queue, kernelIn(again, "append", data, 2), 1);
  EXPECT_EQ(read(data), Ints{12});
  load(binary.substr(0, binary.size() / 2));
  EXPECT_EQ(status, CL_INVALID_BINARY);
}

TEST_F(Programs, ObjectsAndLibrariesLink) {
  cl_program header = programOf("int scale(int);");
  const char* name = "own/scale.h";
  cl_program user = programOf("#include <own/scale.h>\nkernel void k(global int* x) { *x = scale(*x); }");
  cl_program helper = programOf("int scale(int x) { return FACTOR * x; }");
  ok(clCompileProgram(user, 0, nullptr, nullptr, 1, &header, &name, nullptr, nullptr));
  ok(clCompileProgram(helper, 0, nullptr, "-D FACTOR=7", 0, nullptr, nullptr, nullptr, nullptr));
  const auto link = [&](const char* options, const std::vector<cl_program>& inputs) {
    return clLinkProgram(context, 0, nullptr, options, inputs.size(), inputs.data(), nullptr, nullptr,
                         &status);
  };
  cl_program library = load(binaryOf(own(link("-create-library", {helper}), clReleaseProgram)));
  cl_mem data = bufferOf({6});
  launch(queue, kernelIn(own(link("", {user, library}), clReleaseProgram), "k", data), 1);
  EXPECT_EQ(read(data), Ints{42});

  cl_program incomplete = link("", {user});
  EXPECT_EQ(status, CL_LINK_PROGRAM_FAILURE);
  EXPECT_NE(logOf(incomplete).find("scale"), std::string::npos);
  ok(clReleaseProgram(incomplete));
}

TEST_F(Programs, RefusesBadSourceAndSaysWhere) {
  cl_program program = programOf("kernel void k() {\n  undeclared = 1;\n}");
  EXPECT_EQ(clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr), CL_BUILD_PROGRAM_FAILURE);
  EXPECT_NE(logOf(program).find(":2:3: error"), std::string::npos);
  clCreateKernel(program, "k", &status);
  EXPECT_EQ(status, CL_INVALID_PROGRAM_EXECUTABLE);
}

TEST_F(Programs, RefusesBadLaunches) {
  cl_mem out = makeBuffer(1024);
  EXPECT_EQ(launchStatus(kernel("append", out), 1, 1), CL_INVALID_KERNEL_ARGS);
  EXPECT_EQ(launchStatus(kernel("place", out), 10, 4), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(launchStatus(kernel("place", out), 10, 0), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(launchStatus(kernel("place", out), 512, 512), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(launchStatus(kernel("place", out), 0, 1), CL_INVALID_GLOBAL_WORK_SIZE);
  EXPECT_EQ(launchStatus(mixed(out, 96), 512, 256), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(launchStatus(mixed(out, 65536), 512, 512), CL_OUT_OF_RESOURCES);
  EXPECT_EQ(clBuildProgram(kernels(), 0, nullptr, nullptr, nullptr, nullptr), CL_INVALID_OPERATION);
}

}  // namespace
}  // namespace wavetank::test
