package restate.input.fastpath;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.ZoneId;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import restate.input.values.NumberParser;
import restate.model.ColumnType;
import restate.model.PackedRows;
import restate.model.ReadSettings;
import restate.model.TimePattern;

/** Reads one field of a standard line into a cell of {@link PackedRows}. */
final class FastFieldParser {
  static final long ODD = FastNumberParser.ODD;

  private static final byte[] TRUE = "true".getBytes(UTF_8);
  private static final byte[] FALSE = "false".getBytes(UTF_8);

  private final ColumnType type;
  private final Reader reader;
  private final byte[] nullMarker;
  private final FastLineFormat.Point point;
  private final ZoneId zone;
  private final @Nullable String timeFormat;
  private final long greatest;

  private enum Reader {
    TEXT,
    SHORT_TEXT,
    WHOLE,
    FRACTIONAL,
    TRUTH,
    TIME,
    DATE,
    /** A field that belongs to no column, and so must be empty. */
    NOTHING
  }

  FastFieldParser(FastLineFormat.Field field, FastLineFormat form) {
    this.type = field.type();
    this.reader = reader(field, form.readSpec().read());
    this.nullMarker = form.text().nullMarker().getBytes(UTF_8);
    this.point = form.point();
    this.zone = form.readSpec().zone();
    this.timeFormat = form.readSpec().read().timeFormat();
    this.greatest = NumberParser.greatest(type);
  }

  /** Returns the cell for a field, whose range must not include any enclosing quotes. */
  long read(byte[] text, int from, int to, boolean quoted) {
    if (to - from == nullMarker.length
        && !quoted
        && Arrays.equals(text, from, to, nullMarker, 0, nullMarker.length)) {
      return PackedRows.NULL;
    }
    if (reader == Reader.TEXT) {
      return PackedRows.span(from, to);
    }
    if (from == to && reader != Reader.SHORT_TEXT) {
      return PackedRows.NULL;
    }
    return switch (reader) {
      case SHORT_TEXT -> shortText(text, from, to);
      case WHOLE -> FastNumberParser.whole(text, from, to, greatest);
      case FRACTIONAL -> FastNumberParser.fractional(text, from, to, type, point);
      case TRUTH -> truth(text, from, to);
      case TIME -> orOdd(time(text, from, to));
      case DATE -> timeFormat == null ? orOdd(FastTimeParser.date(text, from, to)) : ODD;
      case TEXT, NOTHING -> ODD;
    };
  }

  private long shortText(byte[] text, int from, int to) {
    return to - from > type.size() || (to > from && text[to - 1] == ' ')
        ? ODD
        : PackedRows.span(from, to);
  }

  private static long truth(byte[] text, int from, int to) {
    if (to - from == 1) {
      return text[from] == '0' || text[from] == '1' ? text[from] - '0' : ODD;
    }
    if (Arrays.equals(text, from, to, TRUE, 0, TRUE.length)) {
      return 1;
    }
    return Arrays.equals(text, from, to, FALSE, 0, FALSE.length) ? 0 : ODD;
  }

  private long time(byte[] text, int from, int to) {
    if (timeFormat == null) {
      long time = FastTimeParser.time(text, from, to, zone);
      return time != FastTimeParser.NONE ? time : FastTimeParser.epoch(text, from, to, true, true);
    }
    boolean millis = timeFormat.equals(TimePattern.EPOCH_MILLIS);
    return FastTimeParser.epoch(text, from, to, !millis, millis);
  }

  private static long orOdd(long time) {
    return time == FastTimeParser.NONE ? ODD : time;
  }

  private static Reader reader(FastLineFormat.Field field, ReadSettings settings) {
    if (field.column() < 0) {
      return settings.ignoreExtraColumns() ? Reader.TEXT : Reader.NOTHING;
    }
    return switch (field.type().kind()) {
      case STRING -> field.isEventTime() ? Reader.TIME : Reader.TEXT;
      case VARCHAR, CHAR -> Reader.SHORT_TEXT;
      case TINYINT, SMALLINT, INT, BIGINT -> Reader.WHOLE;
      case FLOAT, DOUBLE, DECIMAL -> Reader.FRACTIONAL;
      case BOOLEAN -> Reader.TRUTH;
      case TIMESTAMP -> Reader.TIME;
      case DATE -> Reader.DATE;
      default -> throw new IllegalArgumentException(field.type() + " has no plain form");
    };
  }
}
