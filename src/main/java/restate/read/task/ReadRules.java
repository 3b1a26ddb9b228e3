package restate.read.task;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import restate.model.Column;
import restate.model.Grain;
import restate.model.RowShape;
import restate.model.StorageFormat;
import restate.model.StorageLimits;
import restate.read.partition.EventHourPartitioner;

/**
 * What all tasks of a period need to know of the table. It spells out a {@link RowShape} as JSON
 * can.
 *
 * @param mostRejects the number of new rejects past which the period is sure to be refused
 */
public record ReadRules(
    EventHourPartitioner.Bounds bounds,
    List<Column> columns,
    String eventTime,
    Grain grain,
    String characters,
    String nestedCharacters,
    @Nullable String nullText,
    @Nullable StorageFormat format,
    long mostRejects) {
  public static ReadRules of(EventHourPartitioner.Bounds bounds, RowShape shape, long mostRejects) {
    StorageLimits limits = shape.limits();
    return new ReadRules(
        bounds,
        shape.columns(),
        shape.eventTime(),
        shape.grain(),
        limits.characters(),
        limits.nestedCharacters(),
        limits.nullText().orElse(null),
        limits.format(),
        mostRejects);
  }

  RowShape shape() {
    return new RowShape(
        columns,
        eventTime,
        grain,
        new StorageLimits(characters, nestedCharacters, Optional.ofNullable(nullText), format));
  }
}
