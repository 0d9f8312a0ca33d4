# Builds the library alone, for add_subdirectory and FetchContent. Tests and examples are in the Makefile.
cmake_minimum_required(VERSION 3.21)

file(STRINGS include/gsys/core.h version REGEX "^#define GSYS_VERSION_(MAJOR|MINOR|PATCH) ")
list(TRANSFORM version REPLACE "[^0-9]" "")
list(JOIN version . version)
project(gsys VERSION ${version} LANGUAGES C)

set(GSYS_MODULES "" CACHE STRING "The modules to build, such as \"sort;grid\". Empty means all")
option(GSYS_SQLITE "Also build gsys::sqlite, which needs SQLite and zstd" OFF)
option(GSYS_MIMALLOC "Use mimalloc as the default allocator where it is installed" ON)
option(GSYS_ASSERTS "Check the library's internal invariants, and abort if one is broken" OFF)
option(GSYS_INSTALL "Add gsys to the install rules" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE RelWithDebInfo)
endif()

find_path(GSYS_XXHASH_DIR xxhash.h DOC "The folder that holds xxhash.h")
if(NOT EXISTS "${GSYS_XXHASH_DIR}/xxhash.h")
    message(FATAL_ERROR
        "gsys needs the header xxhash.h, version 0.8 or later, and links nothing of it. Install it (apt install "
        "libxxhash-dev, brew install xxhash, vcpkg install xxhash), or put the file in a folder and pass "
        "-DGSYS_XXHASH_DIR=folder.")
endif()

# ---- Modules ----

# Each row of the table gives a module, its library, the modules that it needs and those that it brings.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS src/modules.txt)
file(STRINGS src/modules.txt rows REGEX "^[a-z]")
set(known)
foreach(row IN LISTS rows)
    string(REGEX MATCHALL "[^ ]+" cells "${row}")
    list(POP_FRONT cells module library needs brings)
    list(APPEND known ${module})
    list(APPEND modules_of_${library} ${module})
    string(REGEX MATCHALL "[a-z]+" needs_${module} "${needs}")
    string(REGEX MATCHALL "[a-z]+" brings_${module} "${brings}")
endforeach()

set(chosen ${GSYS_MODULES})
if(NOT chosen)
    set(chosen ${modules_of_gsys})
endif()
if(GSYS_SQLITE)
    list(APPEND chosen ${modules_of_gsys-sqlite})
endif()

set(wanted)
foreach(module IN LISTS chosen)
    if(NOT module IN_LIST known)
        list(JOIN known ", " names)
        message(FATAL_ERROR "gsys has no module '${module}'. It has ${names}.")
    endif()
    foreach(needed IN LISTS module needs_${module})
        list(APPEND wanted ${needed} ${brings_${needed}})
    endforeach()
endforeach()

# The modules that are built, in the order of the table.
set(modules)
foreach(module IN LISTS known)
    if(module IN_LIST wanted)
        list(APPEND modules ${module})
    endif()
endforeach()

# ---- Libraries ----

include(GNUInstallDirs)

# What lets GCC use AVX on 64-bit Windows, and why, is in src/core/compiler.h. Link-time optimisation may drop
# an assembler's option. The option came with binutils 2.38.
set(avx_flags)
if((WIN32 OR CYGWIN) AND CMAKE_C_COMPILER_ID STREQUAL GNU)
    include(CheckCCompilerFlag)
    check_c_compiler_flag(-Wa,-muse-unaligned-vector-move GSYS_HAS_UNALIGNED_VECTOR_MOVES)
    if(GSYS_HAS_UNALIGNED_VECTOR_MOVES)
        set(avx_flags -Wa,-muse-unaligned-vector-move -fno-lto -DGSYS_UNALIGNED_VECTOR_MOVES)
    else()
        set(avx_flags -mno-avx)
    endif()
endif()

# In an optimised build, the cold files are compiled for size.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS src/cold_files.txt)
file(STRINGS src/cold_files.txt cold_patterns REGEX "^[a-z]")
list(TRANSFORM cold_patterns PREPEND src/)
file(GLOB cold_files ${cold_patterns})
set_source_files_properties(${cold_files} PROPERTIES
    COMPILE_OPTIONS "$<$<CONFIG:Release,RelWithDebInfo>:$<IF:$<BOOL:${MSVC}>,/Os,-Os>>")

function(gsys_add_library name alias)
    set(patterns)
    foreach(module IN LISTS modules_of_${name})
        if(module IN_LIST modules)
            list(APPEND patterns src/${module}/*.c)
        endif()
    endforeach()
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
    add_library(${name} ${sources})
    add_library(gsys::${alias} ALIAS ${name})
    set_target_properties(${name} PROPERTIES
        VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
        C_STANDARD 11 C_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON UNITY_BUILD OFF)
    target_include_directories(${name} PRIVATE src
        PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
    target_compile_definitions(${name} PRIVATE GSYS_BUILD GSYS_ASSERTS=$<BOOL:${GSYS_ASSERTS}>
        PUBLIC $<$<BOOL:${BUILD_SHARED_LIBS}>:GSYS_SHARED>)
    # These follow the host's flags, for gsys's files alone: fast-math and fused multiply-adds change results.
    if(MSVC)
        target_compile_options(${name} PRIVATE /fp:precise /utf-8)
    else()
        target_compile_options(${name} PRIVATE
            -fno-fast-math -ffp-contract=off -fno-math-errno -ffunction-sections -fdata-sections ${avx_flags})
    endif()
    if(GSYS_INSTALL)
        set_target_properties(${name} PROPERTIES DEBUG_POSTFIX "") # the package finds the file by its name
        install(TARGETS ${name})
    endif()
endfunction()

gsys_add_library(gsys gsys)
target_compile_definitions(gsys PRIVATE GSYS_MIMALLOC=$<BOOL:${GSYS_MIMALLOC}>)

# A copy, because the original may lie among the build machine's own headers, which would break a cross build.
configure_file("${GSYS_XXHASH_DIR}/xxhash.h" xxhash/xxhash.h COPYONLY)
target_include_directories(gsys SYSTEM PRIVATE "${PROJECT_BINARY_DIR}/xxhash")

if(UNIX AND NOT EMSCRIPTEN)
    target_link_libraries(gsys PRIVATE m ${CMAKE_DL_LIBS} -pthread)
endif()

if(sqlite IN_LIST modules)
    find_path(GSYS_SQLITE_DIR sqlite3.h REQUIRED)
    find_path(GSYS_ZSTD_DIR zstd.h REQUIRED)
    find_library(GSYS_SQLITE_LIBRARY sqlite3 REQUIRED)
    find_library(GSYS_ZSTD_LIBRARY zstd REQUIRED)
    gsys_add_library(gsys-sqlite sqlite)
    target_include_directories(gsys-sqlite SYSTEM PRIVATE "${GSYS_SQLITE_DIR}" "${GSYS_ZSTD_DIR}")
    target_link_libraries(gsys-sqlite PUBLIC gsys PRIVATE "${GSYS_SQLITE_LIBRARY}" "${GSYS_ZSTD_LIBRARY}")
endif()

# ---- The package, from the same two templates as scripts/install.sh uses ----

if(GSYS_INSTALL)
    set(VERSION ${PROJECT_VERSION})
    set(MAJOR ${PROJECT_VERSION_MAJOR})
    set(POINTER_SIZE ${CMAKE_SIZEOF_VOID_P})
    list(JOIN modules " " MODULES)
    file(RELATIVE_PATH LIBDIR_TO_INCLUDEDIR "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
    file(RELATIVE_PATH LIBDIR_TO_BINDIR "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_BINDIR}")
    foreach(file gsys-config.cmake gsys-config-version.cmake)
        configure_file(scripts/${file}.in package/${file} @ONLY)
        install(FILES "${PROJECT_BINARY_DIR}/package/${file}" DESTINATION "${CMAKE_INSTALL_LIBDIR}/cmake/gsys")
    endforeach()
    install(DIRECTORY include/gsys TYPE INCLUDE)
endif()
