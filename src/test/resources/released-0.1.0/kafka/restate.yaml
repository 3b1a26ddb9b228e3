table: frozen_kafka
landing: landing
state: state
columns: {device_id: string, event_type: string, event_time: timestamp, play_time_ms: bigint, buffer_time_ms: bigint}
kafka: {servers: '127.0.0.1:46223', topic: video}
