package restate.model;

import java.time.ZoneId;
import java.util.List;
import java.util.stream.Stream;

/**
 * Everything that decides how a file's bytes become rows. The ledger keeps it with each file, so
 * that a straggler, a recovery or a rollback reads that file as it was read before.
 *
 * @param columns in file order; none when a file is read to find out what they are
 * @param olderWidths how many columns there were before others were appended
 * @param zone of timestamps that give none
 */
public record ReadSpec(
    List<Column> columns,
    List<Integer> olderWidths,
    String eventTime,
    ZoneId zone,
    ReadSettings read) {

  public ReadSpec {
    columns = List.copyOf(columns);
    olderWidths = List.copyOf(olderWidths);
  }

  public List<String> names() {
    return columns.stream().map(Column::name).toList();
  }

  /** Also takes nameless rows of any of these earlier lists of columns that this one extends. */
  public ReadSpec succeeding(Stream<List<String>> earlier) {
    List<String> names = names();
    Stream<Integer> widths =
        earlier
            .filter(old -> old.size() < names.size() && names.subList(0, old.size()).equals(old))
            .filter(old -> old.contains(eventTime))
            .map(List::size);
    return new ReadSpec(
        columns,
        Stream.concat(olderWidths.stream(), widths).distinct().sorted().toList(),
        eventTime,
        zone,
        read);
  }
}
