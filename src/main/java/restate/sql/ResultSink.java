package restate.sql;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Receives a statement's result: its columns once, and then each row. */
public interface ResultSink {
  /** A column of a result. Its label is in lower case, and no other column has it. */
  record ResultColumn(String label, String type, int precision, int scale) {}

  default void columns(List<ResultColumn> columns) {}

  /**
   * Receives a row. Times are {@code Instant}s, dates {@code LocalDate}s, and bytes Base64 text.
   */
  default void row(List<@Nullable Object> values) {}
}
