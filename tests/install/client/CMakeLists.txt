# A user's CMake project: once by pkg-config, and once by searching $STARPU_DIR as StarPU's clients do.
cmake_minimum_required(VERSION 3.13)
project(scale C)

find_package(PkgConfig REQUIRED)
pkg_check_modules(ORRERY REQUIRED IMPORTED_TARGET orrery)
add_executable(scale scale.c)
target_link_libraries(scale PkgConfig::ORRERY)

find_path(STARPU_INCLUDE starpu.h PATHS $ENV{STARPU_DIR}/include/starpu/1.4 NO_DEFAULT_PATH)
find_library(STARPU_LIBRARY starpu-1.4 PATHS $ENV{STARPU_DIR}/lib NO_DEFAULT_PATH)
list(FILTER ORRERY_INCLUDE_DIRS EXCLUDE REGEX "/orrery$")
list(FILTER ORRERY_LINK_LIBRARIES EXCLUDE REGEX "/liborrery\\.so$")
add_executable(scale-by-search scale.c)
target_include_directories(scale-by-search PRIVATE ${STARPU_INCLUDE} ${ORRERY_INCLUDE_DIRS})
target_link_libraries(scale-by-search ${STARPU_LIBRARY} ${ORRERY_LINK_LIBRARIES})
