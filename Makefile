# A thin front for CMake and Ninja. Each goal first installs what it needs and the machine lacks.
BUILD ?= build
CMAKE_FLAGS ?=
PREFIX ?= /usr/local

.PHONY: all demo test sanitize lint format bench install package clean

all:
	@scripts/setup build
	@test -f $(BUILD)/build.ninja -a -z "$(CMAKE_FLAGS)" || cmake -S . -B $(BUILD) -G Ninja $(CMAKE_FLAGS)
	@ninja -C $(BUILD)

demo: all
	@scripts/demo $(BUILD)/sinew $(BUILD)/demo

test: all
	@scripts/setup test package
	@ninja -C $(BUILD) tests
	@scripts/run-tests $(BUILD)

# The tests that are written in C, under AddressSanitizer and UndefinedBehaviorSanitizer.
sanitize:
	@scripts/setup build test
	@cmake -S . -B $(BUILD)-sanitize -G Ninja -DSINEW_SANITIZE=ON $(CMAKE_FLAGS)
	@ninja -C $(BUILD)-sanitize tests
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
	@node scripts/bench.mjs $(BUILD)

# The library finds its import helper by the prefix, so that is compiled in.
install: all
	@cmake -S . -B $(BUILD) -DCMAKE_INSTALL_PREFIX="$(PREFIX)" >/dev/null
	@ninja -C $(BUILD) install
	@test -n "$(DESTDIR)" -o "$$(id -u)" != 0 || ldconfig

# The library folder is set apart, as a change of prefix resets it.
package: all
	@scripts/setup package
	@cmake -S . -B $(BUILD) -DCMAKE_INSTALL_PREFIX=/usr >/dev/null
	@cmake -S . -B $(BUILD) -DCMAKE_INSTALL_LIBDIR=lib >/dev/null
	@ninja -C $(BUILD) package

clean:
	rm -rf $(BUILD) $(BUILD)-sanitize
