# A HiveServer2 for --url jdbc:hive2://localhost:10000/. See docs/clusters.md.
services:
  hive:
    image: apache/hive:4.0.1
    environment:
      SERVICE_NAME: hiveserver2
    ports:
      - "127.0.0.1:10000:10000"
    volumes:
      # The server reads staged files at the path where restate wrote them.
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
