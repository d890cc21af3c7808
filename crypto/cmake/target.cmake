# What the target offers: its instruction set, and the options that its compiler takes.
include(CheckCCompilerFlag)
include(CheckCSourceCompiles)

# common/target.h decides, so that the C and the list of files cannot disagree.
set(BURNISH_ISA "")
if(BURNISH_ASSEMBLY)
  # The others ask the system what the CPU has.
  set(isas armv7)
  if(NOT BURNISH_FREESTANDING)
    list(APPEND isas x86_64 aarch64 riscv64)
  endif()
  set(CMAKE_REQUIRED_INCLUDES ${crypto}/src)
  foreach(isa ${isas})
    string(TOUPPER BURNISH_${isa} macro)
    check_c_source_compiles("#include \"common/target.h\"\nint main(void) { return ${macro}; }" ${macro}_TARGET)
    if(${macro}_TARGET)
      set(BURNISH_ISA ${isa})
    endif()
  endforeach()
  if(BURNISH_ISA STREQUAL armv7)
    check_c_source_compiles("#include \"common/target.h\"\nint main(void) { return BURNISH_HELIUM; }" BURNISH_HELIUM_TARGET)
  endif()
  unset(CMAKE_REQUIRED_INCLUDES)
endif()

set(burnish_warnings -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wvla -Wstrict-prototypes -Wmissing-prototypes)
if(CMAKE_C_COMPILER_ID MATCHES Clang)
  # Unrolling is only a hint, and the sanitizers get in its way.
  list(APPEND burnish_warnings -Wno-pass-failed)
endif()
if(BURNISH_WERROR)
  list(APPEND burnish_warnings -Werror)
endif()

# The timing proof follows neither jump tables nor `rep` instructions.
# Frames are larger than a guard page, so they are probed.
# The other options mark objects for IBT and BTI, and leave x18 alone.
set(wanted -fno-jump-tables -mstringop-strategy=libcall -ffixed-x18)
if(BURNISH_FREESTANDING)
  # Firmware has no guard page, and pays for each function that the linker cannot drop.
  list(APPEND wanted -ffunction-sections -fdata-sections)
else()
  list(APPEND wanted -fstack-clash-protection -fcf-protection=full -mbranch-protection=bti)
endif()
set(burnish_code_options "")
set(CMAKE_REQUIRED_FLAGS -Werror)
foreach(flag ${wanted})
  string(MAKE_C_IDENTIFIER BURNISH_HAS${flag} supported)
  check_c_compiler_flag(${flag} ${supported})
  if(${supported})
    list(APPEND burnish_code_options ${flag})
  endif()
endforeach()
unset(CMAKE_REQUIRED_FLAGS)

# No macro of the compiler tells Cortex-M4 from M7, or M55 from M85.
if(BURNISH_CORE MATCHES "^cortex-m(4|33|35p|55)")
  list(APPEND burnish_code_options -DBURNISH_SINGLE_ISSUE)
endif()

set(burnish_link_options "")
if(CMAKE_EXECUTABLE_FORMAT STREQUAL ELF)
  # Every call inside the library is bound at link time: what was proved is what runs.
  set(burnish_link_options LINKER:-Bsymbolic LINKER:-z,relro LINKER:-z,now LINKER:-z,noexecstack)
endif()
