# cmake -S . -B build/m4 --toolchain crypto/cmake/arm-none-eabi.cmake -DBURNISH_CORE=cortex-m4
set(BURNISH_CORE cortex-m4 CACHE STRING "The core, as -mcpu names it")
set(BURNISH_FLOAT_ABI hard CACHE STRING "The firmware's -mfloat-abi: hard, softfp or soft")

set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_SYSTEM_PROCESSOR arm)
set(CMAKE_C_COMPILER arm-none-eabi-gcc)
set(compiler_core ${BURNISH_CORE})
if(BURNISH_CORE MATCHES "^cortex-m85")
  # gcc knows it from version 13. Cortex-M55 has all the instructions that the library uses.
  execute_process(COMMAND ${CMAKE_C_COMPILER} -mcpu=cortex-m85 -E -x c ${CMAKE_CURRENT_LIST_DIR}/../src/common/target.h
    RESULT_VARIABLE is_unknown OUTPUT_QUIET ERROR_QUIET)
  if(is_unknown)
    string(REPLACE m85 m55 compiler_core ${BURNISH_CORE})
  endif()
endif()
set(CMAKE_C_FLAGS_INIT "-mthumb -mcpu=${compiler_core} -mfloat-abi=${BURNISH_FLOAT_ABI}")
set(CMAKE_ASM_FLAGS_INIT "${CMAKE_C_FLAGS_INIT}")

# Only firmware knows how to link a program.
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES BURNISH_CORE BURNISH_FLOAT_ABI)
