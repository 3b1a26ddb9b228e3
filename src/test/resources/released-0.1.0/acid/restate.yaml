table: frozen_acid
landing: landing
state: state
columns: {device_id: string, event_type: string, event_time: timestamp, play_time_ms: bigint, buffer_time_ms: bigint}
layout: acid
source: {archive: move}
retention: {table: 3h}
