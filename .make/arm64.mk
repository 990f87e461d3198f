# What a build for ARM64 needs. There a plain char is unsigned, and a page has up to 64 KiB.
ifneq ($(filter aarch64-%,$(TARGET_SYSTEM)),)
PTOP_CPPFLAGS += -fsigned-char
override LDFLAGS += -Wl,-z,max-page-size=65536
endif

# The cross build, on Debian for x86-64. It has only what the guest runs.
ARM64 := $(abspath $(BUILD)/arm64)
ARM64_ENVIRONMENT := PKG_CONFIG_SYSROOT_DIR=$(ARM64)/root \
    PKG_CONFIG_LIBDIR=$(ARM64)/root/usr/lib/aarch64-linux-gnu/pkgconfig:$(ARM64)/root/usr/share/pkgconfig
ARM64_TOOLS := CC='aarch64-linux-gnu-gcc --sysroot=$(ARM64)/root -mbranch-protection=standard' \
    AR=aarch64-linux-gnu-ar OBJCOPY=aarch64-linux-gnu-objcopy CFLAGS='-O1 -Werror' LDFLAGS=

.PHONY: test-arm64 build-arm64 have-arm64 guest-programs

test-arm64: $(BUILD)/ptop build-arm64 ## Build for ARM64, and test it under an emulated kernel
	$(Q)PTOP_BUILD=$(BUILD) sh .make/suites.sh run tests/arm64/emulated.py
	$(Q)PTOP_BUILD=$(BUILD) sh .make/suites.sh total tests/arm64/emulated.py

build-arm64: $(ARM64)/kernel | have-arm64
	$(Q)$(ARM64_ENVIRONMENT) $(MAKE) $(JOBS) guest-programs BUILD=$(ARM64)/build $(ARM64_TOOLS)

have-arm64: $(filter deps,$(MAKECMDGOALS))
	$(Q)sh .make/deps.sh check arm64

$(ARM64)/kernel: | have-arm64
	$(call say,FETCH,$(ARM64))
	$(Q)sh .make/arm64.sh $(ARM64)

# The guest has no compiler, so the programs that tests compile for themselves are made here.
PREBUILT := $(addprefix $(BUILD)/prebuilt/,frames frames_without_pointers manners signalled split \
    waiter work)
guest-programs: $(BUILD)/ptop $(PRELOAD) $(RECORDED) $(PREBUILT)

$(BUILD)/prebuilt/frames $(BUILD)/prebuilt/frames_without_pointers: tests/arm64/frames.c
$(BUILD)/prebuilt/frames_without_pointers: private PREBUILT_FLAGS := -fomit-frame-pointer
$(BUILD)/prebuilt/manners: tests/record/target/preload/manners.c
$(BUILD)/prebuilt/manners: private PREBUILT_FLAGS := -O1
$(BUILD)/prebuilt/signalled: tests/arm64/signalled.c
$(BUILD)/prebuilt/split: tests/record/workloads/split.c
$(BUILD)/prebuilt/split: private PREBUILT_FLAGS := -static
$(BUILD)/prebuilt/waiter: tests/record/workloads/waiter.c
$(filter-out %/work,$(PREBUILT)):
	$(call say,CC,$@)
	@mkdir -p $(@D)
	$(Q)$(CC) -I. -D_GNU_SOURCE -O2 -g -pthread $(PREBUILT_FLAGS) $^ -o $@

$(BUILD)/prebuilt/work: tests/importers/symbols/go/data/work.go
	$(call say,GO,$@)
	$(Q)GOARCH=arm64 CGO_ENABLED=0 GO111MODULE=off GOCACHE=$(BUILD)/go-cache \
	    go build -ldflags='-s -w' -o $@ $<
