#!/usr/bin/env bash
# left_out.sh PART: skips the tests of a part that was not built, or fails if RELUME_TEST_REQUIRE names it.
printf '%s: Skipped\n%s was left out of this build\n' "$1" "$1"
[[ ,${RELUME_TEST_REQUIRE-}, == *,"$1",* ]] && exit 1
exit 77
