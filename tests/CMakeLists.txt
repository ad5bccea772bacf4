pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC . ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(test_support PUBLIC libweftsim PkgConfig::CMOCKA)
target_compile_definitions(test_support PUBLIC
  WS_SOURCE_DIR="${PROJECT_SOURCE_DIR}" WS_BINARY_DIR="${PROJECT_BINARY_DIR}")
add_dependencies(test_support weftsim)

# Each FOLDER/test_NAME.c is one cmocka program, known to ctest as FOLDER.NAME. The folder's other
# sources are helpers for its tests.
file(GLOB test_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */test_*.c)
foreach(source IN LISTS test_sources)
  string(REGEX REPLACE "/test_(.*)\\.c$" ".\\1" name ${source})
  get_filename_component(folder ${source} DIRECTORY)
  if(NOT TARGET ${folder}_helpers)
    file(GLOB helpers CONFIGURE_DEPENDS ${folder}/*.c)
    list(FILTER helpers EXCLUDE REGEX "/test_[^/]*$")
    if(helpers)
      add_library(${folder}_helpers STATIC ${helpers})
      target_link_libraries(${folder}_helpers PUBLIC test_support)
    else()
      add_library(${folder}_helpers ALIAS test_support)
    endif()
  endif()
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE ${folder}_helpers)
  add_test(NAME ${name} COMMAND ${name})
  # A program with a skipped case exits 77 if the rest pass, so that ctest lists it as skipped.
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600)
endforeach()

# The example plug-ins, so that the compiler's warnings and the linter cover them.
file(GLOB examples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/examples/*.c)
add_library(examples OBJECT ${examples})
target_include_directories(examples PRIVATE ${PROJECT_SOURCE_DIR}/include)

# It repeats full-size kernels that other tests cover, so the sanitizer builds leave it out.
if(NOT WEFTSIM_SANITIZE)
  add_test(NAME study.tutorial
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/study/tutorial.sh $<TARGET_FILE:weftsim>)
endif()

if(NOT WEFTSIM_SANITIZE)
  add_test(NAME package.install
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/install.sh ${PROJECT_BINARY_DIR})
endif()

# Each fuzz/NAME.c is a libFuzzer target. In other builds it is a test, which replays its cases.
add_library(fuzz_harness STATIC fuzz/support/harness.c ptx/drive.c)
target_include_directories(fuzz_harness PUBLIC . ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(fuzz_harness PUBLIC libweftsim)
target_compile_definitions(fuzz_harness PUBLIC WS_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
if(WEFTSIM_SANITIZE MATCHES fuzzer)
  target_link_options(fuzz_harness INTERFACE -fsanitize=fuzzer)
else()
  target_sources(fuzz_harness PRIVATE fuzz/support/replay.c)
endif()
file(GLOB fuzz_sources CONFIGURE_DEPENDS fuzz/*.c)
foreach(source IN LISTS fuzz_sources)
  get_filename_component(name ${source} NAME_WE)
  file(GLOB cases CONFIGURE_DEPENDS fuzz/cases/${name}/*)
  add_executable(fuzz_${name} ${source})
  target_link_libraries(fuzz_${name} PRIVATE fuzz_harness)
  add_test(NAME fuzz.${name} COMMAND fuzz_${name} ${cases})
  set_tests_properties(fuzz.${name} PROPERTIES TIMEOUT 60)
endforeach()

add_executable(embedded bench/embedded.c)
target_include_directories(embedded PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(embedded PRIVATE weftsim_shared)

add_executable(bench bench/bench.c)
add_dependencies(bench embedded)
target_link_libraries(bench PRIVATE test_support)

add_executable(compare hardware/compare/main.c)
target_link_libraries(compare PRIVATE hardware_helpers)
