cmake_minimum_required(VERSION 3.26)
project(fastseg LANGUAGES CXX)

option(FASTSEG_WERROR "Treat compiler warnings as errors" OFF)
set(FASTSEG_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined or thread")
set(FASTSEG_VECTOR_BYTES "" CACHE STRING "Build one vector width alone: 16, 32 or 64")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

find_package(Python REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
find_package(Threads REQUIRED)

include_directories(csrc)
# Without contraction, a pixel's value is the same in a loop's vector body and in its tail.
add_compile_options(-ffp-contract=off -fno-math-errno -fno-trapping-math)
if(FASTSEG_SANITIZE)
  # Flattened kernels would take minutes to instrument. Only the vector ones repay even -O1.
  add_compile_options(-fsanitize=${FASTSEG_SANITIZE} -fno-sanitize-recover=all -Og -g1 -Dflatten=hot)
  set(simd_options -O1)
  add_link_options(-fsanitize=${FASTSEG_SANITIZE})
endif()

# The binding: Cython is run through the build's own interpreter, never found on the PATH.
file(GLOB binding_sources CONFIGURE_DEPENDS src/fastseg/_core/*)
add_custom_command(
  OUTPUT _core.cpp
  COMMAND Python::Interpreter -m cython --cplus --module-name fastseg._core --output-file _core.cpp
          "${PROJECT_SOURCE_DIR}/src/fastseg/_core/module.pyx"
  DEPENDS ${binding_sources}
  VERBATIM)
if(SKBUILD_SABI_VERSION)
  set(stable_abi USE_SABI ${SKBUILD_SABI_VERSION})
endif()
python_add_library(_core MODULE WITH_SOABI ${stable_abi} _core.cpp)
target_compile_definitions(_core PRIVATE FASTSEG_VERSION="${SKBUILD_PROJECT_VERSION_FULL}")
target_link_libraries(_core PRIVATE Threads::Threads)
install(TARGETS _core DESTINATION fastseg)

set(vector_widths 16)
# Reading these anew for each file would take a quarter of the build.
set(common_headers <algorithm> <array> <atomic> <bit> <chrono> <cmath> <functional> <memory>
                   <numeric> <optional> <span> <thread> <vector>)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND vector_widths 32 64)
  list(APPEND common_headers <immintrin.h>)
endif()

function(add_objects name)
  add_library(${name} OBJECT ${ARGN})
  target_precompile_headers(${name} PRIVATE ${common_headers})
  # Hot loops join conditions with & and |, which spares them branches.
  target_compile_options(${name} PRIVATE -Wall -Wextra -Wshadow -Wno-psabi
                         $<$<CXX_COMPILER_ID:Clang,AppleClang>:-Wno-bitwise-instead-of-logical>)
  set_target_properties(${name} PROPERTIES COMPILE_WARNING_AS_ERROR ${FASTSEG_WERROR})
  target_link_libraries(_core PRIVATE ${name})
endfunction()

file(GLOB_RECURSE simd_sources CONFIGURE_DEPENDS csrc/*.simd.cpp)
file(GLOB_RECURSE scalar_sources CONFIGURE_DEPENDS csrc/*.cpp)
list(REMOVE_ITEM scalar_sources ${simd_sources})
add_objects(scalar ${scalar_sources})

# Each *.simd.cpp is compiled once for each vector width; core/simd.hpp turns that into a target.
if(FASTSEG_VECTOR_BYTES)
  set(vector_widths ${FASTSEG_VECTOR_BYTES})
endif()
foreach(bytes IN LISTS vector_widths)
  add_objects(simd${bytes} ${simd_sources})
  target_compile_definitions(simd${bytes} PRIVATE FASTSEG_VECTOR_BYTES=${bytes})
  target_compile_options(simd${bytes} PRIVATE ${simd_options})
endforeach()
