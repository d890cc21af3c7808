# The statistical test of timing: make bench-timing
cmake_minimum_required(VERSION 3.16)
project(burnish_timing LANGUAGES C)

add_subdirectory(../.. burnish EXCLUDE_FROM_ALL)
add_executable(timing main.c subjects.c)
target_compile_options(timing PRIVATE -Wall -Wextra -Werror)
target_link_libraries(timing PRIVATE burnish::burnish m)
