name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  check-and-test:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        # The oldest Node that we support, and the one in the image.
        node: ["20.20", "24"]
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      # The package's test runs on both, and finds the other in the runner's cache.
      - uses: actions/setup-node@v4
        with:
          node-version: ${{ matrix.node == '24' && '20.20' || '24' }}
      - uses: actions/setup-node@v4
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      # The real hosts run in a user namespace, which Ubuntu restricts.
      - run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: bash .ci/run

  image:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: sh deploy/make-env.sh
      - run: docker compose up --build --detach
      - run: curl --fail --retry 20 --retry-delay 1 --retry-all-errors http://127.0.0.1:8080/readyz
      - if: failure()
        run: docker compose logs
