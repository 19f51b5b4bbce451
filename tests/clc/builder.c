// Builds each argument as an OpenCL source, and prints the status and the log's first line.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <string.h>

int main(int argc, const char** argv) {
  cl_platform_id platform = NULL;
  cl_device_id device = NULL;
  if (clGetPlatformIDs(1, &platform, NULL) != CL_SUCCESS) return 1;
  if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, NULL) != CL_SUCCESS) return 1;
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  for (int i = 1; i < argc; ++i) {
    static char log[1 << 16];
    cl_program program = clCreateProgramWithSource(context, 1, &argv[i], NULL, NULL);
    const cl_int status = clBuildProgram(program, 1, &device, "", NULL, NULL);
    if (clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL) != CL_SUCCESS)
      return 1;
    printf("%d %.*s\n", status, (int)strcspn(log, "\n"), log);
    clReleaseProgram(program);
  }
  return clReleaseContext(context) != CL_SUCCESS;
}
