package restate.archive.erasure;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import restate.model.Column;
import restate.model.ErasedValues;
import restate.model.ReadSpec;
import restate.model.RowShape;

/**
 * The columns with which a file was loaded, and which another program has since dropped from the
 * table or renamed. The file cannot be replayed with them, but it must still be searched.
 */
record FormerColumns(RowShape table, ReadSpec readSpec) {
  /** Returns a shape in which the file can be read as it was. */
  RowShape shape() {
    List<Column> all = Stream.concat(lost(), table.columns().stream()).toList();
    return new RowShape(all, table.eventTime(), table.grain(), table.keys(), table.limits());
  }

  /** Adds the values under each name that their column may have had. */
  List<ErasedValues> withFormerNames(List<ErasedValues> erased) {
    List<ErasedValues> all = new ArrayList<>(erased);
    for (ErasedValues values : erased) {
      lost()
          .filter(column -> namesNow(column.name()).contains(values.column()))
          .forEach(column -> all.add(values.in(column.name())));
    }
    return all;
  }

  /** Returns the names that a column may have now: its own, or that of a newer one of its type. */
  List<String> namesNow(String name) {
    Stream<Column> newer =
        lost()
            .filter(column -> column.name().equals(name))
            .map(Column::type)
            .flatMap(
                type ->
                    table.columns().stream()
                        .filter(now -> type.equals(now.type()) || type.growsTo(now.type())))
            .filter(now -> !readSpec.names().contains(now.name()));
    return Stream.concat(Stream.of(name), newer.map(Column::name)).toList();
  }

  private Stream<Column> lost() {
    return readSpec.storedColumns().stream().filter(column -> table.indexOf(column.name()) < 0);
  }
}
