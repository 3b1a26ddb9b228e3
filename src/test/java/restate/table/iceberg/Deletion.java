package restate.table.iceberg;

import org.apache.iceberg.TableProperties;
import restate.testing.Event;
import restate.testing.OtherEngine;

/** The ways in which an engine deletes a row and leaves its data file. */
enum Deletion {
  POSITION,
  EQUALITY,
  VECTOR;

  /** Deletes the rows that have this event's play time. */
  void apply(OtherEngine engine, Event event) {
    if (this == VECTOR) {
      engine.table().updateProperties().set(TableProperties.FORMAT_VERSION, "3").commit();
    }
    if (this == EQUALITY) {
      engine.deleteByEquality("play_time_ms", event.play());
    } else {
      engine.deleteByPosition("play_time_ms", event.play());
    }
  }
}
