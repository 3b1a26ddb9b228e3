table: frozen_followers
landing: landing
state: state
columns: {device_id: string, event_type: string, event_time: timestamp, play_time_ms: bigint, buffer_time_ms: bigint}
route: direct
source: {max-rejects: 1}
rollups: {hourly: {window: fixed 1h, measures: {n: count(*)}}}
delta: {location: lake}
