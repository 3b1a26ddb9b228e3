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
    timeout-minutes: 180
    strategy:
      fail-fast: false
      matrix:
        include:
          - {name: JDK 17, java: 17, flags: "-Pfull,coverage"}
          - {name: JDK 25, java: 25, flags: ""}
          - {name: container, java: 17, flags: -Dhive.container=true}
          - {name: clusters, java: 17, flags: -Pclusters}
          - {name: s3, java: 17, flags: -Ps3}
          - {name: yarn, java: 17, flags: -Pyarn}
          - {name: schedulers, java: 17, flags: -Pschedulers}
          - {name: peers, java: 17, flags: -Ppeers}
          - {name: engines, java: 17, flags: -Pengines}
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: ${{ matrix.java }}
          cache: maven
      # The tests install MinIO, Airflow, Trino, Spark and a Java 8 for Hive 3 with it.
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: mvn -B verify ${{ matrix.flags }}
