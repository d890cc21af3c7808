# The code and the stack that each family takes on a Cortex-M: `make bench-embedded`.
cmake_minimum_required(VERSION 3.16)
project(footprint LANGUAGES C)

set(firmware ${PROJECT_SOURCE_DIR}/../../examples/firmware)
add_subdirectory(${firmware} firmware)

add_executable(stacks stacks.c ${firmware}/stack.c)
target_include_directories(stacks PRIVATE ${firmware})
target_link_libraries(stacks PRIVATE board burnish::burnish_static)

# An image of these calls alone, with what they need of the C library.
file(WRITE ${PROJECT_BINARY_DIR}/empty.c "")
function(image name)
  list(TRANSFORM ARGN PREPEND LINKER:--require-defined=burnish_)
  add_executable(${name} ${PROJECT_BINARY_DIR}/empty.c)
  target_link_libraries(${name} PRIVATE burnish::burnish_static)
  target_link_options(${name} PRIVATE ${ARGN} -nostartfiles LINKER:--gc-sections,--entry=0
    LINKER:--defsym=burnish_platform_random=1,--defsym=burnish_platform_allocate=1
    LINKER:--defsym=burnish_platform_release=1)
  set(images ${images} ${name} PARENT_SCOPE)
endfunction()
image(rsa-verify rsa_public_key_load rsa_verify_pkcs1)
image(rsa-sign rsa_private_key_load rsa_sign_pkcs1)
image(x25519 x25519_keypair x25519)
image(ed25519 ed25519_keypair ed25519_sign ed25519_verify)
foreach(curve p256 p384 p521)
  image(${curve} ${curve}_keypair ${curve}_ecdh ${curve}_sign ${curve}_verify)
endforeach()
image(mlkem768 mlkem768_keypair mlkem768_encapsulate mlkem768_decapsulate)
image(mldsa65 mldsa65_keypair mldsa65_sign mldsa65_verify)

add_custom_target(footprint USES_TERMINAL DEPENDS ${images}
  COMMAND arm-none-eabi-size ${images}
  COMMAND ${FIRMWARE_EMULATOR} $<TARGET_FILE:stacks>)
