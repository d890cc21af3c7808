# burnish.so, the OpenSSL provider. It takes headers from OpenSSL, and links none of its libraries.
find_path(BURNISH_OPENSSL_HEADERS openssl/core_dispatch.h HINTS ${OPENSSL_ROOT_DIR} PATH_SUFFIXES include)
if(BURNISH_OPENSSL_HEADERS)
  # Debian keeps some headers apart for each target, so a cross build may see only the others.
  set(CMAKE_REQUIRED_INCLUDES ${BURNISH_OPENSSL_HEADERS})
  check_c_source_compiles("#include <openssl/params.h>\nint main(void) { return 0; }" BURNISH_HAS_OPENSSL)
endif()
if(NOT BURNISH_HAS_OPENSSL)
  unset(BURNISH_HAS_OPENSSL CACHE)
  message(STATUS "There are no headers of OpenSSL 3, so burnish.so is not built")
  return()
endif()

find_package(Threads REQUIRED)
file(GLOB provider_sources CONFIGURE_DEPENDS *.c ../common/*.c)
add_library(burnish_provider MODULE ${provider_sources})
set_target_properties(burnish_provider PROPERTIES
  OUTPUT_NAME burnish PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
  C_STANDARD 11 C_EXTENSIONS OFF C_VISIBILITY_PRESET hidden)
target_include_directories(burnish_provider PRIVATE ../common)
target_include_directories(burnish_provider SYSTEM PRIVATE ${BURNISH_OPENSSL_HEADERS})
target_compile_definitions(burnish_provider PRIVATE BURNISH_VERSION="${PROJECT_VERSION}")
# OpenSSL fixes the parameters of each call, needed or not.
target_compile_options(burnish_provider PRIVATE ${burnish_warnings} -Wno-unused-parameter ${burnish_code_options})
target_link_libraries(burnish_provider PRIVATE burnish_objects Threads::Threads)
target_link_options(burnish_provider PRIVATE
  ${burnish_link_options} LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
install(TARGETS burnish_provider DESTINATION ${CMAKE_INSTALL_LIBDIR}/ossl-modules)
