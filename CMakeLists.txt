cmake_minimum_required(VERSION 3.21)
project(weftsim VERSION 0.2.0 LANGUAGES C
        DESCRIPTION "A cycle-level simulator of GPU+FPGA clusters")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

option(WEFTSIM_TESTS "Build the tests, which need cmocka" ON)
option(WEFTSIM_WERROR "Treat compiler warnings as errors" OFF)
set(WEFTSIM_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET yaml-0.1 jansson zlib liblzma)

# Fusing a multiply and an add would make results depend on the host's instruction set.
add_compile_options(-ffp-contract=off -fno-math-errno -fno-trapping-math
  -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes -Wmissing-prototypes
  -Wformat=2 -Wundef -Wvla -Wwrite-strings
  $<$<BOOL:${WEFTSIM_WERROR}>:-Werror>)
# Unlike GCC, Clang warns of omitted fields even in the rows of a designated table.
add_compile_options($<$<C_COMPILER_ID:Clang>:-Wno-missing-field-initializers>)
add_compile_definitions(_XOPEN_SOURCE=700)
if(WEFTSIM_SANITIZE)
  add_compile_options(-fsanitize=${WEFTSIM_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${WEFTSIM_SANITIZE})
endif()

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.c)
list(FILTER library_sources EXCLUDE REGEX "/src/cli/[^/]*$")
add_library(libweftsim STATIC ${library_sources})
set_target_properties(libweftsim PROPERTIES OUTPUT_NAME weftsim)
target_include_directories(libweftsim PUBLIC include PRIVATE src)
target_link_libraries(libweftsim PUBLIC PkgConfig::LIBRARIES Threads::Threads m
                      ${CMAKE_DL_LIBS})
target_compile_definitions(libweftsim PRIVATE WS_VERSION="${PROJECT_VERSION}")

file(GLOB program_sources CONFIGURE_DEPENDS src/cli/*.c)
add_executable(weftsim ${program_sources})
target_include_directories(weftsim PRIVATE src)
target_link_libraries(weftsim PRIVATE libweftsim)

# Programs in the build folder find the presets as installed ones do.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/weftsim)
foreach(folder configs workloads)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${PROJECT_BINARY_DIR}/share/weftsim/${folder}
       SYMBOLIC)
endforeach()

include(src/api/package/install.cmake)

if(WEFTSIM_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
