cmake_minimum_required(VERSION 3.25)
project(my_farheap LANGUAGES CXX)

# Uses an installed farheap, or else builds the one at -DFARHEAP_GIT_URL=...
if(FARHEAP_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(farheap GIT_REPOSITORY ${FARHEAP_GIT_URL} GIT_TAG origin/HEAD)
  FetchContent_MakeAvailable(farheap)
elseif(NOT TARGET farheap::cli)
  find_package(farheap REQUIRED)
endif()

add_executable(my-farheap main.cpp)
target_link_libraries(my-farheap PRIVATE farheap::cli)
