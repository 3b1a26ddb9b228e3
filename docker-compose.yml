# A HiveServer2 for --url jdbc:hive2://localhost:10000/. See docs/clusters.md.
# It runs no cleaner, so an acid table's compacted files stay, and so do the locks of a statement
# that was running when the container stopped.
services:
  hive:
    build:
      context: src/docker
      args:
        HIVE_UID: ${HIVE_UID:-1000}
    environment:
      SERVICE_OPTS: -Xmx2g -Xss8m -Drestate.data=${PWD}/.restate/docker-hive
    ports:
      - "127.0.0.1:10000:10000"
    volumes:
      # Staged files and the tables have the same paths for the server as for restate.
      - type: bind
        source: ${PWD}/.restate
        target: ${PWD}/.restate
        bind:
          create_host_path: false
    healthcheck:
      test: ["CMD", "beeline", "-u", "jdbc:hive2://localhost:10000/", "-e", "SHOW DATABASES"]
      interval: 10s
      timeout: 30s
      retries: 30
