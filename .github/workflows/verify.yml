name: verify

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  verify:
    name: ${{ matrix.name }}
    runs-on: ubuntu-latest
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        include:
          - {name: JDK 17, java: 17, flags: "-Pfull,coverage"}
          - {name: JDK 25, java: 25, flags: ""}
          - {name: container, java: 17, flags: -Dhive.container=true}
          - {name: clusters, java: 17, flags: -Pclusters}
          - {name: peers, java: 17, flags: -Ppeers}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          # The last one is the default. Hive 3 runs on the first.
          java-version: |
            8
            ${{ matrix.java }}
          cache: maven
      - run: JAVA8_HOME="$JAVA_HOME_8_X64" mvn -B verify ${{ matrix.flags }}
