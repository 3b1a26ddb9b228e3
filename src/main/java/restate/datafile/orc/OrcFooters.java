package restate.datafile.orc;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Range;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.orc.ColumnStatistics;
import org.apache.orc.OrcProto;
import org.apache.orc.Reader;
import org.apache.orc.StringColumnStatistics;
import org.apache.orc.TypeDescription;
import restate.datafile.FileSchema;
import restate.datafile.Footer;
import restate.model.Column;
import restate.model.PartitionKeys;
import restate.storage.FileEntry;

/** Reads the footers of ORC data files. */
final class OrcFooters {
  private static final long FIRST_DAY_OF_1583 = LocalDate.of(1583, 1, 1).toEpochDay();

  private OrcFooters() {}

  static Footer read(FileEntry file, FileSchema schema) {
    return file.location()
        .attempt(
            "read",
            () -> {
              try (Reader reader = OrcRows.open(file)) {
                Map<String, Long> periods =
                    reader.hasMetadataValue(Footer.PERIODS)
                        ? Footer.parse(
                            UTF_8.decode(reader.getMetadataValue(Footer.PERIODS)).toString())
                        : Map.of();
                boolean exact =
                    isStartOf(reader.getSchema(), schema.inFileOrder())
                        && !hasAmbiguousDates(reader);
                return new Footer(
                    reader.getNumberOfRows(), periods, periodRange(reader, schema), exact);
              }
            });
  }

  private static Optional<Range<String>> periodRange(Reader reader, FileSchema schema) {
    List<TypeDescription> columns = reader.getSchema().getChildren();
    int at = reader.getSchema().getFieldNames().indexOf(PartitionKeys.PROCESS_TIME);
    at = at < 0 ? schema.periodColumn() : at;
    if (!schema.hasPeriod() || at >= columns.size() || reader.getNumberOfRows() == 0) {
      return Optional.empty();
    }
    ColumnStatistics values = reader.getStatistics()[columns.get(at).getId()];
    if (values instanceof StringColumnStatistics text
        && text.getMinimum() != null
        && text.getMaximum() != null
        && text.getMinimum().compareTo(text.getMaximum()) <= 0) {
      return Optional.of(Range.closed(text.getMinimum(), text.getMaximum()));
    }
    return values.getNumberOfValues() == 0 ? Optional.empty() : Optional.of(Range.all());
  }

  /** Returns true if the file has the first of these columns, under their names or under none. */
  private static boolean isStartOf(TypeDescription file, List<Column> columns) {
    List<String> names = file.getFieldNames();
    List<TypeDescription> wanted = OrcRows.schema(columns).getChildren();
    return names.size() <= columns.size()
        && IntStream.range(0, names.size())
            .allMatch(
                at ->
                    Stream.of(columns.get(at).name(), "_col" + at)
                            .anyMatch(names.get(at)::equalsIgnoreCase)
                        && file.getChildren().get(at).equals(wanted.get(at), false));
  }

  /**
   * Returns true if the file has dates before 1583 and names no calendar. Releases of Hive differ
   * on which days those are, so only the server can tell.
   */
  private static boolean hasAmbiguousDates(Reader reader) {
    OrcProto.Footer footer = reader.getFileTail().getFooter();
    return !footer.hasCalendar()
        && footer.getStatisticsList().stream().anyMatch(OrcFooters::startsBefore1583);
  }

  private static boolean startsBefore1583(OrcProto.ColumnStatistics column) {
    OrcProto.TimestampStatistics times = column.getTimestampStatistics();
    long millis = Math.min(times.getMinimum(), times.getMinimumUtc());
    return Math.min(column.getDateStatistics().getMinimum(), TimeUnit.MILLISECONDS.toDays(millis))
        < FIRST_DAY_OF_1583;
  }
}
