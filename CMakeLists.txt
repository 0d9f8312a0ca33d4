# Builds the library alone, for add_subdirectory and FetchContent. Tests and examples are in the Makefile.
cmake_minimum_required(VERSION 3.21)

file(STRINGS include/gsys/core.h version REGEX "^#define GSYS_VERSION_(MAJOR|MINOR|PATCH) ")
list(TRANSFORM version REPLACE "[^0-9]" "")
list(JOIN version . version)
project(gsys VERSION ${version} LANGUAGES C)

set(GSYS_MODULES "" CACHE STRING "The modules to build, such as \"sort;grid\". Empty means all")
option(GSYS_SQLITE "Also build gsys::sqlite, which needs SQLite and zstd" OFF)
option(GSYS_MIMALLOC "Use mimalloc as the default allocator where it is installed" ON)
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

set(known core index utility fsm grid sort sleep bus trigger encounter trace)
set(needs_trigger bus)
set(needs_encounter bus trigger index)

set(modules core)
if(NOT GSYS_MODULES)
    set(modules ${known})
elseif(GSYS_SQLITE)
    list(APPEND modules grid)
endif()
foreach(module IN LISTS GSYS_MODULES)
    if(NOT module IN_LIST known)
        list(JOIN known ", " names)
        message(FATAL_ERROR "gsys has no module '${module}'. It has ${names}.")
    endif()
    list(APPEND modules ${module} ${needs_${module}})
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

function(gsys_add_library name alias)
    list(TRANSFORM ARGN REPLACE ".+" "src/\\0/*.c" OUTPUT_VARIABLE patterns)
    file(GLOB sources CONFIGURE_DEPENDS ${patterns})
    add_library(${name} ${sources})
    add_library(gsys::${alias} ALIAS ${name})
    set_target_properties(${name} PROPERTIES
        EXPORT_NAME ${alias} VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
        C_STANDARD 11 C_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON UNITY_BUILD OFF)
    target_include_directories(${name} PRIVATE src
        PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
    target_compile_definitions(${name} PRIVATE GSYS_BUILD PUBLIC $<$<BOOL:${BUILD_SHARED_LIBS}>:GSYS_SHARED>)
    # These follow the host's flags, for gsys's files alone: fast-math and fused multiply-adds change results.
    if(MSVC)
        target_compile_options(${name} PRIVATE /fp:precise /utf-8)
    else()
        target_compile_options(${name} PRIVATE
            -fno-fast-math -ffp-contract=off -fno-math-errno -ffunction-sections -fdata-sections ${avx_flags})
    endif()
    if(GSYS_INSTALL)
        install(TARGETS ${name} EXPORT gsys)
    endif()
endfunction()

gsys_add_library(gsys gsys ${modules})
target_compile_definitions(gsys PRIVATE GSYS_MIMALLOC=$<BOOL:${GSYS_MIMALLOC}>)

# A copy, because the original may lie among the build machine's own headers, which would break a cross build.
configure_file("${GSYS_XXHASH_DIR}/xxhash.h" xxhash/xxhash.h COPYONLY)
target_include_directories(gsys SYSTEM PRIVATE "${PROJECT_BINARY_DIR}/xxhash")

if(UNIX AND NOT EMSCRIPTEN)
    target_link_libraries(gsys PRIVATE m ${CMAKE_DL_LIBS} -pthread)
endif()

if(GSYS_SQLITE)
    find_path(GSYS_SQLITE_DIR sqlite3.h REQUIRED)
    find_path(GSYS_ZSTD_DIR zstd.h REQUIRED)
    find_library(GSYS_SQLITE_LIBRARY sqlite3 REQUIRED)
    find_library(GSYS_ZSTD_LIBRARY zstd REQUIRED)
    gsys_add_library(gsys-sqlite sqlite sqlite)
    target_include_directories(gsys-sqlite SYSTEM PRIVATE "${GSYS_SQLITE_DIR}" "${GSYS_ZSTD_DIR}")
    target_link_libraries(gsys-sqlite PUBLIC gsys PRIVATE "${GSYS_SQLITE_LIBRARY}" "${GSYS_ZSTD_LIBRARY}")
endif()

if(GSYS_INSTALL)
    include(CMakePackageConfigHelpers)
    write_basic_package_version_file(gsys-config-version.cmake COMPATIBILITY AnyNewerVersion)
    set(package "${CMAKE_INSTALL_LIBDIR}/cmake/gsys")
    install(DIRECTORY include/gsys TYPE INCLUDE)
    install(EXPORT gsys NAMESPACE gsys:: FILE gsys-config.cmake DESTINATION "${package}")
    install(FILES "${PROJECT_BINARY_DIR}/gsys-config-version.cmake" DESTINATION "${package}")
endif()
