# libburnish. A family is a folder of crypto/src, so adding one needs no change here:
#   crypto/src/<family>/*.c             portable C, built for every target
#   crypto/src/<family>/<isa>/*.c       glue for the kernels of one instruction set
#   crypto/tuned/<family>/<isa>/*.S     the kernels, as `burnish build` wrote them
cmake_minimum_required(VERSION 3.16)
project(burnish VERSION 0.1.0 DESCRIPTION "Proved and tuned cryptography" LANGUAGES C)

include(CMakeDependentOption)
string(COMPARE EQUAL ${CMAKE_SYSTEM_NAME} Generic bare_metal)
option(BURNISH_FREESTANDING "Ask the program, not the system, for randomness and memory" ${bare_metal})
option(BURNISH_ASSEMBLY "Build the assembly back ends of the target" ON)
cmake_dependent_option(BURNISH_SHARED "Build the shared library beside the static one" ON "NOT BURNISH_FREESTANDING" OFF)
cmake_dependent_option(BURNISH_OPENSSL_PROVIDER "Build burnish.so if there are headers of OpenSSL 3" ON
  "NOT BURNISH_FREESTANDING;CMAKE_SYSTEM_NAME STREQUAL Linux" OFF)
option(BURNISH_SMALL_TABLES "Give P-256, P-384 and P-521 tables of a few kilobytes" ${BURNISH_FREESTANDING})
option(BURNISH_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES AND CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  # The line table lets `burnish prove` name the C line of a finding.
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()

set(crypto ${PROJECT_SOURCE_DIR}/crypto)
include(GNUInstallDirs)
include(${crypto}/cmake/target.cmake)

file(GLOB sources CONFIGURE_DEPENDS ${crypto}/src/*/*.c)
if(BURNISH_ISA)
  enable_language(ASM)
  file(GLOB isa_sources CONFIGURE_DEPENDS ${crypto}/src/*/${BURNISH_ISA}/*.c ${crypto}/tuned/*/${BURNISH_ISA}/*.S)
  list(APPEND sources ${isa_sources})
  if(BURNISH_HELIUM_TARGET)
    file(GLOB helium_sources CONFIGURE_DEPENDS ${crypto}/tuned/*/helium/*.S)
    list(APPEND sources ${helium_sources})
  endif()
endif()

add_library(burnish_objects OBJECT ${sources})
target_include_directories(burnish_objects PUBLIC ${crypto}/include ${crypto}/src)
set_target_properties(burnish_objects PROPERTIES
  C_STANDARD 11 C_STANDARD_REQUIRED ON C_EXTENSIONS OFF C_VISIBILITY_PRESET hidden)
if(BURNISH_FREESTANDING)
  target_compile_definitions(burnish_objects PUBLIC BURNISH_FREESTANDING)
else()
  set_target_properties(burnish_objects PROPERTIES POSITION_INDEPENDENT_CODE ON)
endif()
target_compile_options(burnish_objects PRIVATE
  "$<$<COMPILE_LANGUAGE:C>:${burnish_warnings};${burnish_code_options}>"
  "$<$<COMPILE_LANGUAGE:ASM>:SHELL:-include \"${crypto}/src/common/assembly.h\">")
if(BURNISH_SMALL_TABLES)
  target_compile_definitions(burnish_objects PRIVATE BURNISH_SMALL_TABLES)
endif()
if(NOT BURNISH_ISA)
  target_compile_definitions(burnish_objects PUBLIC BURNISH_NO_ASSEMBLY)
endif()

function(burnish_library name kind)
  add_library(${name} ${kind} $<TARGET_OBJECTS:burnish_objects>)
  add_library(burnish::${name} ALIAS ${name})
  set_target_properties(${name} PROPERTIES OUTPUT_NAME burnish LINKER_LANGUAGE C)
  target_include_directories(${name} INTERFACE
    $<BUILD_INTERFACE:${crypto}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  install(TARGETS ${name} EXPORT burnish)
endfunction()

burnish_library(burnish_static STATIC)
if(BURNISH_SHARED)
  burnish_library(burnish SHARED)
  set_target_properties(burnish PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
  target_link_options(burnish PRIVATE ${burnish_link_options})
endif()

if(BURNISH_OPENSSL_PROVIDER)
  add_subdirectory(bindings/openssl)
endif()

include(${crypto}/cmake/install.cmake)
