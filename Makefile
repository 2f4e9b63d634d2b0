# A thin front for CMake and Ninja. Each goal first installs what it needs and the machine lacks.
BUILD ?= build
CMAKE_FLAGS ?=

.PHONY: all demo test sanitize lint format bench clean

all:
	@scripts/setup build
	@test -f $(BUILD)/build.ninja -a -z "$(CMAKE_FLAGS)" || cmake -S . -B $(BUILD) -G Ninja $(CMAKE_FLAGS)
	@ninja -C $(BUILD)

demo: all
	@scripts/demo $(BUILD)/sinew $(BUILD)/demo

test: all
	@scripts/setup test
	@ninja -C $(BUILD) tests
	@scripts/run-tests $(BUILD)

# The tests that are written in C, under AddressSanitizer and UndefinedBehaviorSanitizer.
sanitize:
	@scripts/setup build test
	@cmake -S . -B $(BUILD)-sanitize -G Ninja -DSINEW_SANITIZE=ON $(CMAKE_FLAGS)
	@ninja -C $(BUILD)-sanitize all tests
	@scripts/run-tests $(BUILD)-sanitize -L '^c$$'

lint: all
	@scripts/setup test lint
	@scripts/lint $(BUILD)

format:
	@scripts/setup build lint
	@scripts/lint --fix

bench: all
	@scripts/setup test
	@ninja -C $(BUILD) benchmarks
	@scripts/bench $(BUILD)

clean:
	rm -rf $(BUILD) $(BUILD)-sanitize
