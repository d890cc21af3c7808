# cmake -S examples/firmware -B build/firmware --toolchain $PWD/crypto/cmake/arm-none-eabi.cmake
# cmake --build build/firmware --target run
cmake_minimum_required(VERSION 3.16)
project(firmware LANGUAGES C)

if(NOT TARGET burnish::burnish_static)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE MinSizeRel)
  endif()
  add_subdirectory(../.. burnish)
endif()

add_library(board INTERFACE)
target_sources(board INTERFACE ${PROJECT_SOURCE_DIR}/startup.c ${PROJECT_SOURCE_DIR}/platform.c)
target_link_options(board INTERFACE
  -nostartfiles --specs=rdimon.specs -T${PROJECT_SOURCE_DIR}/board.ld LINKER:--gc-sections)

# The vendor's side: a key, and its signature of an update, as arrays in update.h.
file(WRITE ${PROJECT_BINARY_DIR}/UPDATE "Version 2 of the firmware\n")
foreach(arguments
    "genpkey;-algorithm;RSA;-pkeyopt;rsa_keygen_bits:2048;-out;vendor.pem"
    "pkey;-in;vendor.pem;-pubout;-outform;DER;-out;VENDOR_KEY"
    "dgst;-sha256;-sign;vendor.pem;-out;SIGNATURE;UPDATE")
  execute_process(COMMAND openssl ${arguments}
    WORKING_DIRECTORY ${PROJECT_BINARY_DIR} RESULT_VARIABLE failure ERROR_VARIABLE complaint)
  if(failure)
    message(FATAL_ERROR "openssl could not sign the update: ${failure}\n${complaint}")
  endif()
endforeach()
file(WRITE ${PROJECT_BINARY_DIR}/update.h "")
foreach(name UPDATE VENDOR_KEY SIGNATURE)
  file(READ ${PROJECT_BINARY_DIR}/${name} digits HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes ${digits})
  file(APPEND ${PROJECT_BINARY_DIR}/update.h "static const unsigned char ${name}[] = {${bytes}};\n")
endforeach()

add_executable(firmware main.c stack.c)
target_include_directories(firmware PRIVATE ${PROJECT_BINARY_DIR})
target_link_libraries(firmware PRIVATE board burnish::burnish_static)

set(board_of_cortex-m4 mps2-an386)
set(board_of_cortex-m7 mps2-an500)
set(board_of_cortex-m55 mps3-an547)
set(board_of_cortex-m85 mps3-an547) # qemu has no M85, and the code runs on M55.
if(board_of_${BURNISH_CORE})
  set(FIRMWARE_EMULATOR qemu-system-arm -machine ${board_of_${BURNISH_CORE}}
    -display none -monitor none -serial none -nic none -semihosting -kernel CACHE INTERNAL "")
  add_custom_target(run USES_TERMINAL COMMAND ${FIRMWARE_EMULATOR} $<TARGET_FILE:firmware>)
endif()
