cmake_minimum_required(VERSION 3.25)
project(farheap VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

option(FARHEAP_TESTS "Build the tests" ON)
option(FARHEAP_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

# Fused multiply-add would make results differ between processors.
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers -ffp-contract=off)
# GCC 12 sees overlapping copies in correct uses of std::string (its bug 105329).
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)
if(FARHEAP_SANITIZE)
  # Actors switch stacks behind AddressSanitizer's back, so its stack checks would report false errors.
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all --param=asan-stack=0)
  add_link_options(-fsanitize=address,undefined)
endif()

find_package(PkgConfig REQUIRED)
find_package(Boost 1.74 REQUIRED COMPONENTS program_options context)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(SimGrid REQUIRED IMPORTED_TARGET simgrid>=3.32)
pkg_check_modules(PMDK REQUIRED IMPORTED_TARGET libpmem2)
pkg_check_modules(xxHash REQUIRED IMPORTED_TARGET libxxhash)

# One library for each source folder.
function(farheap_library folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "PUBLIC;PRIVATE")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(farheap_${folder} STATIC ${sources})
  target_include_directories(farheap_${folder} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(farheap_${folder} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
endfunction()

farheap_library(base PUBLIC fmt::fmt PRIVATE ZLIB::ZLIB)
farheap_library(tiers PUBLIC farheap_base PRIVATE PkgConfig::PMDK)
farheap_library(heap PUBLIC farheap_tiers PRIVATE PkgConfig::xxHash)
farheap_library(workloads PUBLIC farheap_heap)
farheap_library(report PUBLIC farheap_base)
farheap_library(sim
  PUBLIC farheap_workloads farheap_report
  PRIVATE PkgConfig::SimGrid PkgConfig::xxHash Boost::headers nlohmann_json::nlohmann_json yaml-cpp)
set_source_files_properties(sim/version.cpp PROPERTIES COMPILE_DEFINITIONS FARHEAP_VERSION="${PROJECT_VERSION}")

# The presets are part of the program, so that it works from any folder.
file(GLOB presets RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS configs/machines/*.yaml configs/devices/*.yaml)
add_custom_command(
  OUTPUT embedded_presets.cpp
  COMMAND ${CMAKE_COMMAND} "-DFILES=${presets}" -DOUTPUT=${PROJECT_BINARY_DIR}/embedded_presets.cpp
          -P cmake/embed_presets.cmake
  DEPENDS ${presets} cmake/embed_presets.cmake
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  VERBATIM)
target_sources(farheap_sim PRIVATE ${PROJECT_BINARY_DIR}/embedded_presets.cpp)

add_executable(farheap cli/main.cpp)
target_link_libraries(farheap PRIVATE farheap_sim Boost::program_options)
install(TARGETS farheap)

if(FARHEAP_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
