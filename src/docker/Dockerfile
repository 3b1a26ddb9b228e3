# Apache's Hive image, for a restate that runs on the host. See docs/clusters.md.
FROM apache/hive:4.0.1

# restate and the server move and delete each other's files, so they must be one user.
ARG HIVE_UID=1000
USER root
RUN usermod --non-unique --uid "$HIVE_UID" hive && chown -R hive /opt/hive /opt/tez
COPY hive-site.xml /opt/restate-conf/
USER hive

# A process has the same id after each restart, so a pid file that lasted would look alive.
ENV SERVICE_NAME=hiveserver2 \
    HIVE_CUSTOM_CONF_DIR=/opt/restate-conf \
    HIVESERVER2_PID_DIR=/dev/shm
