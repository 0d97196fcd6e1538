name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  # In Debian 12, whose formatter and analyzer the code is held to, and whose MPICH and Chromium
  # the tests can drive. The runner has no CUDA toolkit, so the CUDA and NVTX parts are left out.
  stage:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        stage: [test, asan, clang-mpich, tsan, bare, aarch64, lint]
    container:
      image: debian:12
      # The tests make namespaces and open perf events, and MPI needs more shared memory than 64 MB.
      options: --privileged --init --shm-size 2g
    steps:
      - name: Install git, without which the checkout is no repository
        run: |
          apt-get -qq update
          apt-get -qq install --yes --no-install-recommends ca-certificates git
          git config --system --add safe.directory "$GITHUB_WORKSPACE"
      - name: Randomise addresses no more than these sanitizers can bear
        run: echo 28 >/proc/sys/vm/mmap_rnd_bits
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: .ci/run ${{ matrix.stage }}

  # The README's two commands, as a user with sudo.
  ubuntu:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - name: Let a user count their own events, as most clusters do
        run: sudo sysctl kernel.perf_event_paranoid=2
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: ci/demo
      # The runner has a Chromium of its own, whose sandbox Ubuntu may refuse.
      - run: ci/test --label-exclude html
