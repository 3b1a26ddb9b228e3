table: frozen_direct
landing: landing
state: state
columns: {device_id: string, event_type: string, event_time: timestamp, play_time_ms: bigint, buffer_time_ms: bigint}
route: direct
unique: {key: [play_time_ms]}
source: {max-rejects: 1, archive: move}
