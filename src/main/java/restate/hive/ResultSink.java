package restate.hive;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Takes a statement's result: its columns once, and then each row. */
public interface ResultSink {
  /** A column of a result. Its label is in lower case, and no other column has it. */
  record ResultColumn(String label, String type, int precision, int scale) {}

  default void columns(List<ResultColumn> columns) {}

  /** Times come as {@code Instant}, dates as {@code LocalDate}, and bytes as Base64 text. */
  default void row(List<@Nullable Object> values) {}
}
