# A user's project, with one test that is right and one that is not.
cmake_minimum_required(VERSION 3.19)
project(tiny C)
enable_testing()

find_package(wavetank 0.1 REQUIRED)
wavetank_check_tests()
wavetank_check_tests(NAME check-right OPTIONS --fail-on warning CTEST_OPTIONS -R right)

add_executable(fill fill.c)
target_compile_definitions(fill PRIVATE __HIP_PLATFORM_AMD__)
target_link_libraries(fill PRIVATE amdhip64 wavetank::pool)
add_test(NAME right COMMAND fill 64)
add_test(NAME overruns COMMAND fill 65)
add_test(NAME overruns-further COMMAND fill 99)
