package restate.read;

import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import restate.failure.Wording;
import restate.schema.Column;
import restate.schema.ColumnType;
import restate.schema.Recipe;
import restate.schema.RowShape;

/** Turns a record's fields, in file order, into a row in table order. */
final class RowParser {
  private static final String NULL_MARKER = "\\N";

  private final Recipe recipe;
  private final RowShape shape;
  private final int[] positions;
  private final int eventField;
  private final @Nullable Object[] values;

  RowParser(Recipe recipe, RowShape shape) {
    this.recipe = recipe;
    this.shape = shape;
    this.positions = recipe.columns().stream().mapToInt(c -> shape.indexOf(c.name())).toArray();
    this.eventField =
        recipe.columns().stream().map(Column::name).toList().indexOf(recipe.eventTime());
    this.values = new Object[shape.columns().size()];
  }

  void parse(List<String> fields, long line, RowSink sink) throws BadValue {
    Instant eventTime = Instant.EPOCH;
    for (int i = 0; i < positions.length; i++) {
      if (positions[i] < 0) {
        throw new BadValue("the table no longer has " + recipe.columns().get(i).name());
      }
      Column column = shape.columns().get(positions[i]);
      String text = fields.get(i);
      try {
        if (i == eventField) {
          eventTime = eventTime(text, column.type());
          values[positions[i]] =
              column.type().isText()
                  ? value(Times.hiveSpelling(eventTime), column.type())
                  : value(text, column.type(), eventTime);
        } else {
          values[positions[i]] = value(text, column.type());
        }
      } catch (BadValue e) {
        throw new BadValue(column.name() + " is " + Wording.quoted(text) + ", " + e.getMessage());
      }
    }
    sink.row(line, eventTime, values);
  }

  private Instant eventTime(String text, ColumnType type) throws BadValue {
    if (text.isBlank() || text.equals(NULL_MARKER)) {
      throw new BadValue("and a row needs an event time");
    }
    return type.kind() == ColumnType.Kind.DATE
        ? Times.date(text.strip()).atStartOfDay().toInstant(ZoneOffset.UTC)
        : Times.instant(text.strip(), recipe.zone());
  }

  /** Spares parsing the usual kind of event time twice. */
  private @Nullable Object value(String text, ColumnType type, Instant parsed) throws BadValue {
    return type.kind() == ColumnType.Kind.TIMESTAMP ? Values.storable(parsed) : value(text, type);
  }

  private @Nullable Object value(String text, ColumnType type) throws BadValue {
    if (text.equals(NULL_MARKER) || (!type.isText() && text.isBlank())) {
      return null;
    }
    Optional<String> objection =
        type.isText() ? shape.textLimits().objection(text) : Optional.empty();
    if (objection.isPresent()) {
      throw new BadValue(objection.get());
    }
    return Values.parse(text, type, recipe.zone());
  }
}
