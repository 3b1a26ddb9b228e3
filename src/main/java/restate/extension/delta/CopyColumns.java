package restate.extension.delta;

import static com.google.common.base.Preconditions.checkArgument;

import java.util.List;
import java.util.regex.Pattern;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.Grain;
import restate.model.PartitionKeys;

/** Says which columns a Delta copy can have. It loads no class of the Delta library. */
final class CopyColumns {
  private static final Pattern NEEDS_MAPPING = Pattern.compile("[ ,;{}()\n\t=]");

  private CopyColumns() {}

  /** Fails unless a table with these columns and this grain can have a copy. */
  static void check(List<Column> columns, Grain grain) {
    try {
      for (Column column : columns) {
        checkArgument(
            !PartitionKeys.of(grain).contains(column.name()),
            "its column %s has the name of one of the copy's partition keys",
            column.name());
        checkWithParts(column);
      }
    } catch (IllegalArgumentException e) {
      throw new Failure(
          ErrorCode.CONFIG,
          "This table can have no Delta copy: "
              + e.getMessage()
              + ".\nChange that column, or take delta out of the configuration.",
          e);
    }
  }

  /** Throws an {@link IllegalArgumentException} for a name that Delta would have to map. */
  static void checkName(String name) {
    checkArgument(
        !NEEDS_MAPPING.matcher(name).find(),
        "the name %s has a space or one of , ; { } ( ) =, which Delta's names cannot",
        Wording.quoted(name));
  }

  private static void checkWithParts(Column column) {
    ColumnType type = column.type();
    checkName(column.name());
    checkArgument(
        type.kind() != ColumnType.Kind.TIMESTAMP_WITH_LOCAL_TIME_ZONE,
        "Delta has no type for %s",
        column);
    type.parts().forEach(CopyColumns::checkWithParts);
  }
}
