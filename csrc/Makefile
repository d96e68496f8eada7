# The C library without Python, for GCC and Clang.
#   make            builds $(BUILD)/libhyperopt.a
#   make example    builds and runs examples/minimize.c
#   make test       builds and runs the tests, which need a linker with --wrap
# SUITES picks test suites, SANITIZE sanitizers, and RUN an emulator. WERROR=1 makes warnings errors.
# EMULATE_AVX512=1 runs the AVX-512 kernels on an AVX2 machine, through SIMDe.
BUILD ?= ../build/c
CFLAGS ?= $(if $(SANITIZE),-O1 -g1,-O3)
TARGET := $(shell $(CC) -dumpmachine)
EXE := $(if $(findstring mingw,$(TARGET)),.exe)

# Results depend on the first line; setup.py has the same.
FLAGS = -std=c11 -ffp-contract=off -fno-math-errno -fno-strict-aliasing
FLAGS += -I. -Iinclude -pthread -Wall -Wextra -Wpedantic -Wshadow -Wvla -Wstrict-prototypes
FLAGS += $(if $(WERROR),-Werror) $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all)

LIBRARY = $(wildcard $(addsuffix /*.c,base search algorithms algorithms/* run judges judges/* simd))
TESTS = $(wildcard tests/*.c)
objects = $(1:%.c=$(BUILD)/%.o)

ifneq ($(filter x86_64%,$(TARGET)),)
$(BUILD)/simd/kernels_avx2.o: ISA = -mavx2 -mfma
$(BUILD)/simd/kernels_avx512.o: ISA = -mavx512f -mavx512bw -mavx512dq -mavx512vnni -mfma
endif
ifneq ($(EXE),)
# MinGW's GCC spills vectors to a stack that it has not aligned for them.
FLAGS += -Wa,-muse-unaligned-vector-move
endif
ifneq ($(EMULATE_AVX512),)
# SIMDe adds signed lanes in plain C, where the instructions wrap around.
$(BUILD)/simd/kernels_avx512.o: ISA = -mavx2 -mfma -fwrapv -Wno-psabi -include tests/emulated/avx512.h \
    $(if $(SANITIZE),-fno-sanitize-address-use-after-scope)
LIBRARY += tests/emulated/dispatch.c
WRAPPED = ho_pick_isa ho_pick_kernels
endif

LINK = $(CC) $(FLAGS) $(CFLAGS) $(LDFLAGS) $(WRAPPED:%=-Wl,--wrap=%) $^ -lm -o $@

.PHONY: all test example programs clean
all: $(BUILD)/libhyperopt.a
programs: $(BUILD)/run-tests$(EXE) $(BUILD)/minimize$(EXE)

test: $(BUILD)/run-tests$(EXE)
	$(RUN) $< $(SUITES)

example: $(BUILD)/minimize$(EXE)
	$(RUN) $<

clean:
	$(RM) -r $(BUILD)

$(BUILD)/libhyperopt.a: $(call objects,$(LIBRARY))
	$(RM) $@
	$(AR) rcs $@ $^

$(BUILD)/run-tests$(EXE): WRAPPED += malloc calloc realloc free
$(BUILD)/run-tests$(EXE): $(call objects,$(TESTS)) $(BUILD)/libhyperopt.a
	$(LINK)

$(BUILD)/minimize$(EXE): $(BUILD)/examples/minimize.o $(BUILD)/libhyperopt.a
	$(LINK)

$(BUILD)/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(CC) $(FLAGS) $(CFLAGS) $(ISA) -MMD -MP -c $< -o $@

-include $(wildcard $(BUILD)/*/*.d $(BUILD)/*/*/*.d)
