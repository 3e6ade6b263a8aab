# A GitHub Actions workflow for a repository of kernels: it builds a pull request and its base,
# compares them, and posts the report as the job summary. Only a regression fails the job.
#
# Copy it to .github/workflows/ and adjust the lines marked "adjust". As it stands, it builds oneDNN.
# It needs no variable, secret or right to write, which a pull request from a fork would lack.
name: tensorcheck diff

on:
  pull_request:

env:
  # adjust: where tensorcheck can be cloned from without logging in
  TENSORCHECK_GIT_URL: ""

permissions:
  contents: read

concurrency:
  group: tensorcheck-diff-${{ github.ref }}
  cancel-in-progress: true

jobs:
  diff:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 180
    steps:
      - name: Install packages
        run: |
          apt-get update -q
          DEBIAN_FRONTEND=noninteractive apt-get install -qy --no-install-recommends \
            ca-certificates git g++ cmake ninja-build libcli11-dev libfmt-dev nlohmann-json3-dev \
            librapidcheck-dev libgtest-dev libeigen3-dev libdlpack-dev libicu-dev libhwy-dev \
            libcpu-features-dev libxxhash-dev libpugixml-dev

      - name: Fetch tensorcheck
        run: git clone --depth 1 -- "${TENSORCHECK_GIT_URL:?set it at the top of the workflow}" tensorcheck

      # The head is the pull request merged into the base, so the two differ by it alone.
      - name: Check out the head
        uses: actions/checkout@v4
        with:
          path: head
          fetch-depth: 2
          persist-credentials: false

      - name: Check out the base
        run: git -C head worktree add --detach ../base HEAD^1

      - name: Build both sides
        run: |
          for side in base head; do
            # adjust: how your kernels are built and installed
            cmake -S "$side" -B "build-$side" -G Ninja -DCMAKE_BUILD_TYPE=Release \
              -DCMAKE_INSTALL_PREFIX="$PWD/install-$side" \
              -DDNNL_BUILD_TESTS=OFF -DDNNL_BUILD_EXAMPLES=OFF -DONEDNN_BUILD_GRAPH=OFF
            cmake --build "build-$side" --target install
          done

      - name: Build tensorcheck
        run: |
          # adjust: a plugin needs no TENSORCHECK_ONEDNN_PREFIXES
          cmake -S tensorcheck -B tensorcheck/build -G Ninja -DBUILD_TESTING=OFF \
            -DTENSORCHECK_MLIR=OFF -DTENSORCHECK_ONEDNN_PREFIXES="$PWD/install-head"
          cmake --build tensorcheck/build

      - name: Compare
        run: |
          # adjust: for a plugin, --base ./install-base/lib/libmine.so and likewise --head
          tensorcheck/build/bin/tensorcheck diff \
            --base "onednn:$PWD/install-base" --head "onednn:$PWD/install-head" \
            --time 5m --seed "$GITHUB_RUN_NUMBER" --out tensorcheck-out \
            --markdown "$GITHUB_STEP_SUMMARY"

      - name: Keep the reproducers and the full report
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: tensorcheck-diff
          path: tensorcheck-out
          if-no-files-found: ignore
