#!/usr/bin/env bash
# run.sh TEST_PROGRAM [GTEST_OPTION...]: runs the d3d12 tests in the Wine test bed.
if [[ ! -f ${1%/*}/../windows/tests/bin/game.exe ]]; then
  if [[ ,${RELUME_TEST_REQUIRE-}, == *,wine,* ]]; then
    echo 'd3d12: RELUME_TEST_REQUIRE names wine, but there is no Windows build: run scripts/windows --tests'
    exit 1
  fi
  printf 'd3d12: Skipped\nthere is no Windows build: run scripts/windows --tests\n'
  exit 77
fi
exec scripts/with-wine "$@"
