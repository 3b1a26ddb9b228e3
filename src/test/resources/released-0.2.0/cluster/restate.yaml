table: frozen_cluster
landing: landing
state: state
columns: {device_id: string, event_type: string, event_time: timestamp, play_time_ms: bigint, buffer_time_ms: bigint}
route: cluster
source: {archive: move}
