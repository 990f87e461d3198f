# Running a suite is a target, so that suites run side by side.
SUITES ?= $(call find,tests,*_test.py) $(call find,tests,*_test.sh) $(TESTS)
# These sample programs and check the shares, or run make in the build folder. One target runs them
# in turn, so that they do not disturb each other.
RECORDING_SUITES := $(shell grep -rl --include='*_test.py' 'from record_case' tests 2>/dev/null)
SERIAL_SUITES := $(filter tests/record/%.py $(RECORDING_SUITES) %/make_test.sh,$(SUITES))
SUITE_TARGETS := $(addprefix run/,$(filter-out $(SERIAL_SUITES),$(SUITES)))
suites = $(Q)PTOP_BUILD=$(BUILD) sh .make/suites.sh

.PHONY: test test-programs run-serial-suites $(SUITE_TARGETS) sanitize tsan

# The serial suites take longest, so they start first. The load of the others can skew what they
# sample, so one that fails has to fail alone too.
test: run-serial-suites $(SUITE_TARGETS) ## Run the tests, or SUITES=...
	$(suites) again $(SERIAL_SUITES)
	$(suites) total $(SUITES)

test-programs: all $(RECORDED) $(BUILD)/demo.json $(SUITES) | have-test

run-serial-suites: test-programs
	$(suites) run $(SERIAL_SUITES)

$(SUITE_TARGETS): run/%: test-programs
	$(suites) run $*

# The sanitizers get an exit status of their own, since 1 is one of ptop's.
sanitize: | have-build have-test ## Run the tests under ASan and UBSan
	$(Q)ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99:print_stacktrace=1 \
	    $(MAKE) $(JOBS) test BUILD=$(BUILD)/sanitize CFLAGS='-O1 -g $(SANITIZERS)'

# The suites that start threads: the library's, the collector's and the loader's.
THREADED_TESTS := $(filter $(addprefix tests/,record/target/library/% record/collector/collector_% \
    importers/io/% importers/follow/% importers/formats/firefox/% tui/viewer/live_%),$(TEST_SOURCES))
THREADED_SUITES := $(THREADED_TESTS:%.c=$(BUILD)/tsan/%) tests/record/collector/wall_test.py

# An old ThreadSanitizer cannot start where the kernel spreads mappings widely.
tsan: | have-build have-test ## Run the tests that start threads under ThreadSanitizer
	$(Q)TSAN_OPTIONS=exitcode=99 setarch "$$(uname -m)" -R $(MAKE) $(JOBS) test BUILD=$(BUILD)/tsan \
	    CFLAGS='-O1 -g -fsanitize=thread' SUITES='$(THREADED_SUITES)'
