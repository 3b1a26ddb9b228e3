package restate.model;

import com.fasterxml.jackson.annotation.JsonInclude;
import org.jspecify.annotations.Nullable;

/**
 * A column that {@code extra-columns: add} has made, or whose structs it has given more fields.
 *
 * @param field the path of the field that it was made for, or null for a declared column
 * @param byPath whether it needs that path as its {@code from}, since its name does not match
 */
public record AddedColumn(
    String name,
    ColumnType type,
    @Nullable String field,
    @Omittable @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean byPath) {
  public Column column() {
    return new Column(name, type);
  }

  @Override
  public String toString() {
    return column() + (byPath ? " (from " + field + ")" : "");
  }
}
