# gsys. `make help` lists the targets and settings.

BUILD    ?= build$(if $(SANITIZE),/$(subst $(comma),-,$(SANITIZE)))
PREFIX   ?= /usr/local
LIBDIR   ?= $(PREFIX)/lib
PEERS    ?= .peers
CFLAGS   ?= -O2 -g
CXXFLAGS ?= $(CFLAGS)
MIMALLOC ?= 1
FONT     ?= /usr/share/fonts/truetype/dejavu/DejaVuSans.ttf
ASSERTS  ?= $(if $(SANITIZE),1,0)

comma := ,
version_part = $(shell sed -n 's/^.define GSYS_VERSION_$(1) //p' include/gsys/core.h)
MAJOR   := $(call version_part,MAJOR)
VERSION := $(MAJOR).$(call version_part,MINOR).$(call version_part,PATCH)

# ---- What there is to build ----

# $(call column,3,sort grid) gives the third column of src/modules.txt for those modules.
TABLE := $(shell awk '/^[a-z]/ { print $$1 ":" $$2 ":" $$3 ":" $$4 }' src/modules.txt)
cell = $(filter-out -,$(subst $(comma), ,$(word $(1),$(subst :, ,$(2)))))
column = $(foreach module,$(2),$(call cell,$(1),$(filter $(module):%,$(TABLE))))
ALL_MODULES := $(foreach row,$(TABLE),$(call cell,1,$(row)))

MODULES ?= $(ALL_MODULES)
NEEDED  := core $(MODULES) $(call column,3,$(MODULES))
LINKED  := $(filter $(NEEDED) $(call column,4,$(NEEDED)),$(ALL_MODULES))
ifneq ($(filter-out $(ALL_MODULES),$(MODULES)),)
$(error gsys has no module '$(firstword $(filter-out $(ALL_MODULES),$(MODULES)))'. It has: $(ALL_MODULES))
endif

sources = $(sort $(wildcard $(foreach stem,$(1),$(stem).c $(stem).cpp)))
objects = $(patsubst %,$(or $(2),$(BUILD))/obj/%.o,$(1))
sources_of = $(call sources,$(foreach module,$(LINKED), \
             $(if $(filter $(1),$(call column,2,$(module))),src/$(module)/* src/$(module)/*/*)))

LIB_SOURCES    := $(call sources_of,gsys)
SQLITE_SOURCES := $(call sources_of,gsys-sqlite)
LIBRARIES      := gsys $(if $(SQLITE_SOURCES),gsys-sqlite)

# Test programs link the library with its assertions on. Unless this build has them, that is a second copy.
CHECKED := $(if $(filter 1,$(ASSERTS)),$(BUILD),$(BUILD)/checked)

# A test program is one test_* file, with the other files of its folder and of the folder above.
TESTED := $(if $(filter file,$(origin MODULES)),*,$(MODULES) $(call column,4,$(MODULES)))
tests_in = $(patsubst %,$(BUILD)/%,$(basename $(call sources,$(1:%=tests/%/test_*) $(1:%=tests/%/*/test_*))))
TESTS  := $(call tests_in,$(TESTED))
helpers_in = $(filter-out $(1)test_%,$(call sources,$(1)*))
test_helpers = $(call helpers_in,$(1)) $(call helpers_in,$(dir $(1:/=)))

# A benchmark is one file, or one folder. So is an example, whose one file lies in examples/basics.
folders_in = $(notdir $(patsubst %/,%,$(dir $(call sources,$(1)/*/*))))
files_in = $(basename $(notdir $(call sources,$(1)/*)))
EXAMPLES := $(addprefix $(BUILD)/examples/,$(sort $(call files_in,examples/basics) \
            $(filter-out basics common play,$(call folders_in,examples))))
BENCHES  := $(sort $(call files_in,bench) $(call folders_in,bench))

# ---- Flags ----

WARNINGS := -Wall -Wextra -Wpedantic -Wconversion -Wshadow $(if $(WERROR),-Werror)
SANITIZERS := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer)

# These follow the user's flags, because results are the same everywhere only without fused multiply-adds.
EXACT := -ffp-contract=off -fno-math-errno
C_FLAGS   = -std=c11 $(WARNINGS) -Wvla -Wstrict-prototypes $(CPPFLAGS) $(CFLAGS) $(EXACT) $(SANITIZERS)
CXX_FLAGS = -std=c++20 $(WARNINGS) $(CPPFLAGS) $(CXXFLAGS) $(EXACT) $(SANITIZERS)
LINK_FLAGS = $(LDFLAGS) $(SANITIZERS)

# What lets GCC use AVX on 64-bit Windows, and why, is in src/core/compiler.h. Link-time optimisation may drop
# an assembler's option. The option came with binutils 2.38.
ifeq ($(shell echo __SEH__ __x86_64__ __clang__ | $(CC) -E -P - 2>/dev/null),1 1 __clang__)
EXACT += $(shell $(CC) -Wa,--help -c -x assembler /dev/null -o /dev/null 2>&1 | grep -q use-unaligned-vector-move && \
           echo -Wa,-muse-unaligned-vector-move -fno-lto -DGSYS_UNALIGNED_VECTOR_MOVES || echo -mno-avx)
endif

flags_src      := -Iinclude -Isrc -DGSYS_BUILD -DGSYS_MIMALLOC=$(MIMALLOC) -fPIC -fvisibility=hidden \
                  -fno-semantic-interposition -ffunction-sections -fdata-sections $(if $(filter 1,$(ASSERTS)),-DGSYS_ASSERTS=1)
flags_tests    := -Iinclude -Isrc -Itests -Iexamples -D_XOPEN_SOURCE=700 -DGSYS_ASSERTS=1
flags_examples := -Iinclude -Iexamples -DSKIRMISH_FOLDER='"$(CURDIR)/examples/skirmish"' -DDEFAULT_FONT='"$(FONT)"'
flags_bench    := -Iinclude -Ibench -Iexamples -DNDEBUG -isystem $(PEERS)/include -isystem /usr/include/luajit-2.1
flags_of = $(flags_$(firstword $(subst /, ,$(1))))

# Cold files are compiled for size, unless the build is not optimised for speed in the first place.
COLD_FILES := $(wildcard $(addprefix src/,$(shell grep '^[a-z]' src/cold_files.txt)))
for_size = $(if $(and $(filter $(1),$(COLD_FILES)),$(filter -O2 -O3,$(lastword $(filter -O%,$(CFLAGS))))),-Os)

LIBS        := -lm -ldl -pthread
SQLITE_LIBS := -lsqlite3 -lzstd
ARCHIVES    := $(if $(SQLITE_SOURCES),$(BUILD)/libgsys-sqlite.a) $(BUILD)/libgsys.a
CHECKED_ARCHIVES := $(ARCHIVES:$(BUILD)/%=$(CHECKED)/%)
PROGRAM_LIBS := -Wl,--as-needed $(if $(SQLITE_SOURCES),$(SQLITE_LIBS)) $(LIBS)

peers_sort  := $(PEERS)/lib/libhwy_contrib.so $(PEERS)/lib/libhwy.so -Wl,-rpath,$(abspath $(PEERS))/lib
peers_index := $(PEERS)/lib/libroaring.so -Wl,-rpath,$(abspath $(PEERS))/lib
peers_sleep := -lbox2d
peers_fsm   := -lboost_context -lluajit-5.1
peers_grid  := -ltcod

# ---- Libraries ----

.PHONY: all help setup setup-dev test test-units test-screens sanitize sanitize-threads cross fuzz coverage hosts lint format \
        examples demo play bench install uninstall dist distcheck amalgamation bindings \
        docs size abi abi-baseline clean FORCE
.SECONDARY:
.SECONDEXPANSION:
.DELETE_ON_ERROR:
MAKEFLAGS += --no-builtin-rules --no-print-directory
quiet = $(if $(V),,@printf '  %-4s %s\n' $(1) $@;)

all: $(foreach name,$(LIBRARIES),$(BUILD)/lib$(name).a $(BUILD)/lib$(name).so) ## Build the static and shared libraries

# Rewritten only when it would differ, so that other flags or modules rebuild what they touch.
remember = @mkdir -p $(@D); echo '$(subst ',,$(1))' | cmp -s - $@ || echo '$(subst ',,$(1))' >$@
SETUP_FIRST := $(filter setup setup-dev clean,$(MAKECMDGOALS))
$(BUILD)/flags: FORCE | $(SETUP_FIRST)
	$(call remember,$(CC) $(CXX) $(C_FLAGS) $(CXX_FLAGS) $(LINK_FLAGS) $(flags_src) $(COLD_FILES))
$(BUILD)/font: FORCE | $(SETUP_FIRST)
	$(call remember,$(FONT))
$(BUILD)/members: FORCE | $(SETUP_FIRST)
	$(call remember,$(LIB_SOURCES) $(SQLITE_SOURCES))

$(BUILD)/obj/%.c.o: %.c $(BUILD)/flags
	@mkdir -p $(@D)
	$(call quiet,CC) $(CC) $(call flags_of,$<) $(C_FLAGS) $(call for_size,$<) -MMD -MP -c $< -o $@

$(BUILD)/checked/obj/%.c.o: %.c $(BUILD)/flags
	@mkdir -p $(@D)
	$(call quiet,CC) $(CC) $(call flags_of,$<) -DGSYS_ASSERTS=1 $(C_FLAGS) $(call for_size,$<) -MMD -MP -c $< -o $@

$(BUILD)/obj/%.cpp.o: %.cpp $(BUILD)/flags
	@mkdir -p $(@D)
	$(call quiet,CXX) $(CXX) $(call flags_of,$<) $(CXX_FLAGS) -MMD -MP -c $< -o $@

$(BUILD)/libgsys.a $(BUILD)/libgsys.so.$(VERSION): $(call objects,$(LIB_SOURCES)) $(BUILD)/members
$(BUILD)/libgsys-sqlite.a $(BUILD)/libgsys-sqlite.so.$(VERSION): $(call objects,$(SQLITE_SOURCES))
$(BUILD)/libgsys-sqlite.so.$(VERSION): $(BUILD)/libgsys.so
$(BUILD)/libgsys-sqlite.so.$(VERSION): private LIBS += -L$(BUILD) -lgsys $(SQLITE_LIBS)
$(BUILD)/checked/libgsys.a: $(call objects,$(LIB_SOURCES),$(BUILD)/checked) $(BUILD)/members
$(BUILD)/checked/libgsys-sqlite.a: $(call objects,$(SQLITE_SOURCES),$(BUILD)/checked)
$(BUILD)/libcommon.a: $(call objects,$(call sources,examples/common/*))

# `q`, not `r`: files in different modules share names.
$(BUILD)/%.a:
	$(call quiet,AR) $(RM) $@; $(AR) qcs $@ $(filter %.o,$^)

$(BUILD)/%.so.$(VERSION):
	$(call quiet,LINK) $(CC) -shared -Wl,-soname,$*.so.$(MAJOR) -Wl,-Bsymbolic-functions -Wl,--gc-sections \
	    $(if $(SANITIZE),,-Wl$(comma)--no-undefined) $(LINK_FLAGS) $(filter %.o,$^) $(LIBS) -o $@

$(BUILD)/%.so: $(BUILD)/%.so.$(VERSION)
	@ln -sf $(<F) $@.$(MAJOR) && ln -sf $(<F) $@

# ---- Ways in ----

install: all ## Install under PREFIX (/usr/local), inside DESTDIR if that is set
uninstall: ## Remove what install put there
install uninstall:
	@scripts/install.sh $@ '$(BUILD)' '$(VERSION)' '$(DESTDIR)' '$(PREFIX)' '$(LIBDIR)' \
	    '$(shell echo __SIZEOF_POINTER__ | $(CC) $(CFLAGS) -E -P -)' '$(LINKED)' $(LIBRARIES)

amalgamation: ## Join the library, or its MODULES, into build/amalgamation/gsys.c and gsys.h
	@scripts/amalgamate.py $(BUILD)/amalgamation $(VERSION) $(LINKED)
	@sed -e '/^.include "padding.hpp"/{r include/gsys/padding.hpp' -e 'd;}' include/gsys/gsys.hpp >$(BUILD)/amalgamation/gsys.hpp
	@echo 'Wrote $(BUILD)/amalgamation'

bindings: ## Write the declarations for LuaJIT and C# to build/bindings
	@scripts/bindings.py $(BUILD)/bindings
	@echo 'Wrote $(BUILD)/bindings'

DIST := .ci .clang-format .clang-tidy CHANGELOG.md CMakeLists.txt LICENSE Makefile README.md abi bench docs examples \
        include scripts src tests
dist: ## Pack the sources into build/gsys-VERSION.tar.gz
	@mkdir -p $(BUILD)
	tar -czf $(BUILD)/gsys-$(VERSION).tar.gz --sort=name --owner=0 --group=0 --numeric-owner \
	    --exclude=__pycache__ --transform 's,^,gsys-$(VERSION)/,S' $(DIST)

docs: ## Write the API reference to build/docs/api.html
	@scripts/reference.py $(BUILD)/docs
	@echo 'Wrote $(BUILD)/docs/api.html'

size: all ## Show what each module adds to a program, and the size of the stripped library
	@CC='$(CC)' scripts/size.sh '$(BUILD)' $(LINKED)

# ---- Programs ----

link = @mkdir -p $(@D); $(if $(V),set -x;,printf '  LINK %s\n' $@;) \
       $(if $(filter %.cpp.o,$^),$(CXX),$(CC)) $(LINK_FLAGS) $(filter %.o,$^) $(filter %.a,$^) $(1) $(PROGRAM_LIBS) -o $@

$(BUILD)/tests/%: $$(call objects,$$(call sources,tests/$$* tests/support/*) \
                  $$(call test_helpers,tests/$$(dir $$*))) $(BUILD)/libcommon.a $(CHECKED_ARCHIVES)
	$(call link,-lcmocka)

# Two small games serve several folders of system tests each.
$(call tests_in,system/formats system/fuzz): $(call objects,$(call sources,tests/system/world/*))
$(call tests_in,system/soak system/threads): $(call objects,$(call sources,tests/system/town/*))

$(BUILD)/examples/%: $$(call objects,$$(call sources,examples/basics/$$* examples/$$*/*)) $(BUILD)/libcommon.a $(ARCHIVES)
	$(call link)

$(BUILD)/bench/%: $$(call objects,$$(call sources,bench/$$* bench/$$*/*)) $(BUILD)/libcommon.a $(ARCHIVES)
	$(call link,$(peers_$*))

$(BUILD)/bench/crowd: $(call objects,$(filter-out examples/crowd/main.c,$(call sources,bench/crowd/* examples/crowd/*))) $(ARCHIVES) ; $(call link)

# The window plays by the headless game's own code.
$(BUILD)/examples/play: $(call objects,$(call sources,examples/play/*) \
                        $(filter-out %/main.c,$(call sources,examples/skirmish/*))) $(BUILD)/libcommon.a $(ARCHIVES)
	$(call link,-lSDL2)
$(BUILD)/obj/examples/play/main.c.o: $(BUILD)/font

examples: $(EXAMPLES) ## Build the examples into build/examples

demo: $(BUILD)/examples/skirmish ## Play the skirmish mission and write its picture and its replay
	$< --image $(BUILD)/skirmish.png --replay $(BUILD)/skirmish.html

play: $(BUILD)/examples/play ## Play it yourself, in a window
	$<

# Benchmarks run one after another, whatever -j says.
bench: $(BENCHES:%=$(BUILD)/bench/%) ## Run every benchmark; bench-sort and the like run one
	@set -e; for program in $^; do $$program; done

bench-%: $(BUILD)/bench/%
	@$<

# ---- Checks ----

# Tests of whole programs are scripts: test_*.sh.
# Three folders need more tools than `make setup` installs, and have targets of their own.
SCRIPTS := $(filter-out tests/packaging/distribution/% tests/packaging/hosts/% tests/examples/screens/%,\
           $(sort $(wildcard tests/*/test_*.sh tests/*/*/test_*.sh)))
run_tests = @BUILD='$(BUILD)' CHECKED='$(CHECKED)' CC='$(CC)' CXX='$(CXX)' SANITIZERS='$(SANITIZERS)' PEERS='$(PEERS)' \
            FONT='$(FONT)' scripts/run-tests.sh

test: all $(TESTS) $(EXAMPLES) ## Run all tests
	$(run_tests) $(TESTS) $(SCRIPTS)

test-units: $(TESTS) ## Run the unit tests alone; MODULES picks which
	$(run_tests) $(TESTS)

sanitize: ## Run the tests under AddressSanitizer and UndefinedBehaviorSanitizer
	@$(MAKE) test SANITIZE=address,undefined,float-cast-overflow CFLAGS='-O1 -g1'

sanitize-threads: ## Run the tests of threads under ThreadSanitizer
	@$(MAKE) test-units TESTED=system/threads SANITIZE=thread CFLAGS='-O0 -g1'

cross: ## Get the golden hash from other compilers, flags, CPUs and systems
	@BUILD='$(BUILD)' scripts/cross.sh

fuzz: ## Run each fuzzer for FUZZ_SECONDS
	+@BUILD='$(BUILD)' scripts/fuzz.sh

coverage: ## Show how many lines of src/ the tests run
	+@BUILD='$(BUILD)' scripts/coverage.sh

hosts: all bindings ## Build and run the C++, Lua and C# hosts, and the plugin
	$(run_tests) $(wildcard tests/packaging/hosts/test_*.sh)

test-screens: $(BUILD)/examples/skirmish $(BUILD)/examples/play ## Drive the window under Xvfb, and the replay in Chromium
	$(run_tests) $(wildcard tests/examples/screens/test_*.sh)

distcheck: all $(TESTS) $(EXAMPLES) dist amalgamation ## Test CMake, the amalgamation, the archive and the ABI check
	$(run_tests) $(wildcard tests/packaging/distribution/test_*.sh)

abi: all ## Compare the libraries and headers with the baseline in abi/
	@scripts/abi.sh check '$(BUILD)' $(LIBRARIES)

abi-baseline: abi ## Add what is new to that baseline
	@scripts/abi.sh renew '$(BUILD)' $(LIBRARIES)

LINT := $(sort $(shell find include src tests examples bench -name '*.[ch]' -o -name '*.[ch]pp' -o -name '*.inl'))
PYTHON_FILES := $(wildcard scripts/*.py tests/*/*/*.py)
LINT_STAMPS := $(patsubst %,$(BUILD)/lint/%.ok,$(filter %.c %.cpp,$(LINT)))
# The analyser's own default, 225000, takes five times as long.
LINT_NODES ?= 10000
LINT_C   := -std=c11 $(WARNINGS) -Wvla -Wstrict-prototypes -Werror
LINT_CXX := -std=c++20 $(WARNINGS) -Werror
lint_flags = $(filter-out -fno-semantic-interposition,$(call flags_of,$(1))) -DGSYS_ASSERTS=1 -isystem $(PEERS)/include \
             $(if $(filter %.c,$(1)),$(LINT_C),$(LINT_CXX))

lint: $(LINT_STAMPS) ## Check the format, and run each language's linter and both compilers' warnings
	@clang-format --dry-run --Werror $(LINT)
	@shellcheck -x .ci/run scripts/*.sh $(wildcard tests/*/*.sh tests/*/*/*.sh)
	@luacheck -q --std luajit --globals love -- examples/hosts/love
	@NODE_PATH=/usr/share/nodejs eslint --no-eslintrc -c scripts/eslint.json -f unix src/trace $(wildcard tests/*/*/*.js)
	@tsc -p src/trace/viewer
	@flake8 --max-line-length=120 $(PYTHON_FILES)
	@MYPYPATH=scripts mypy --strict --no-error-summary --cache-dir=$(BUILD)/mypy $(wildcard scripts/*.py) tests/system/misuse/generate.py

$(BUILD)/lint/%.ok: % .clang-tidy | $(SETUP_FIRST)
	@mkdir -p $(@D); printf '  LINT %s\n' $<
	@gcc $(call lint_flags,$<) -fsyntax-only -MMD -MP -MT $@ -MF $@.d $<
	@$(if $(filter %.c,$<),clang $(call lint_flags,$<) -fsyntax-only $<)
	@clang-tidy --quiet $< -- $(call lint_flags,$<) -Wreserved-identifier -Wno-error=reserved-identifier \
	    -Xclang -analyzer-config -Xclang max-nodes=$(LINT_NODES) >$@.log 2>&1 || { cat $@.log; exit 1; }
	@touch $@

format: ## Format the sources
	@clang-format -i $(LINT)

# ---- The rest ----

setup: ## Install the Debian packages that the library, examples and tests need, or name them
	@scripts/setup.sh $(filter play,$(MAKECMDGOALS))

setup-dev: | $(filter setup,$(MAKECMDGOALS)) ## The same, with the linters, benchmark peers and cross tools
	@PEERS='$(PEERS)' scripts/setup.sh $(or $(TOOLS),lint peers cross release hosts screens fuzz)

clean: ## Remove all that was built
	$(RM) -r $(BUILD)

help: ## Show this list
	@sed -n 's/^\([a-z-]*\):.*[#][#] /\1\t/p' Makefile | awk -F '\t' '{ printf "  %-16s %s\n", $$1, $$2 }'
	@printf '\nSettings:\n'
	@printf '  %-26s %s\n' \
	    'CC, CFLAGS, LDFLAGS'        'the compiler and its flags (-O2 -g)' \
	    'MODULES="sort grid"'        'build only these, with what they need' \
	    'MIMALLOC=0'                 'never load mimalloc' \
	    'ASSERTS=1'                  'check internal invariants, as tests and sanitizer builds do' \
	    'SANITIZE=address,undefined' 'build with sanitizers (or thread), in a folder of its own' \
	    'PREFIX, LIBDIR, DESTDIR'    'where to install' \
	    'FONT=file.ttf'              'the default font of `make play` (DejaVu Sans)' \
	    'BUILD=folder'               'where to build (build)' \
	    'LINT="files"'               'lint or format only these' \
	    'TOOLS="lint peers"'         'which groups of scripts/setup.sh setup-dev installs' \
	    'WERROR=1, V=1'              'warnings are errors; show the commands'

-include $(shell find $(BUILD)/obj $(BUILD)/checked $(BUILD)/lint -name '*.d' 2>/dev/null)
