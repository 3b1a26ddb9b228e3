package restate.command.adopt;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import restate.config.Configuration;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.extension.TableContext;
import restate.ledger.Entry;
import restate.ledger.RunStamp;
import restate.model.LayoutName;
import restate.model.TableName;
import restate.table.EventTable;
import restate.table.StoredTable;
import restate.table.TableCatalog;

/**
 * Where the table is that {@code --from-table} names.
 *
 * @param other its catalog, unless that is the one of the table that it fills
 */
public record SourcePlace(TableName name, Optional<TableCatalog> other) {
  /**
   * Finds a table that is named as {@code [KIND:][DATABASE.]TABLE}. Without a kind, only one of the
   * catalogs within reach may have it. The table that is to be filled does not count.
   */
  public static SourcePlace find(TableContext context, String flag) {
    int colon = flag.indexOf(':');
    TableName name =
        Configuration.flag("--from-table", flag.substring(colon + 1), TableName::parse);
    List<SourcePlace> places = new ArrayList<>(List.of(new SourcePlace(name, Optional.empty())));
    context
        .otherCatalogs()
        .get()
        .forEach(one -> places.add(new SourcePlace(name, Optional.of(one))));
    String spellings = spell(context, places);
    places.removeIf(
        place -> colon >= 0 && !place.catalog(context).kind().equals(flag.substring(0, colon)));
    if (places.isEmpty()) {
      throw usage(
          "--from-table names a kind of table that this one cannot be filled from. Write "
              + spellings
              + ".");
    }
    places.removeIf(place -> place.other.isEmpty() && name.equals(context.settings().name()));
    if (places.isEmpty()) {
      throw usage(
          "--from-table names the table that it is to fill. Give the new one another name, and its own state folder.");
    }
    if (places.size() == 1) {
      return places.get(0);
    }
    List<SourcePlace> found = places.stream().filter(place -> place.exists(context)).toList();
    if (found.size() > 1) {
      throw usage(
          "More than one catalog has a table "
              + name
              + ". Say which to copy: --from-table "
              + spell(context, found));
    }
    return found.isEmpty() ? places.get(places.size() - 1) : found.get(0);
  }

  /** Returns the source of an interrupted copy, or fails if it cannot be had any more. */
  static SourcePlace of(TableContext context, EventTable table, Entry.ImportIntent begun) {
    Optional<SourcePlace> place =
        begun.catalog() == null
            ? Optional.of(new SourcePlace(begun.source(), Optional.empty()))
                .filter(own -> table.definition().describe(own.name).isPresent())
            : context.otherCatalogs().get().stream()
                .map(catalog -> new SourcePlace(begun.source(), Optional.of(catalog)))
                .filter(one -> one.isSourceOf(begun) && one.exists(context))
                .findFirst();
    String why =
        begun.catalog() == null
            ? "is gone. Some periods may be short of rows.\nRestore it"
            : "is gone from "
                + begun.catalog()
                + ", or this run has another URL. Some periods may be short of rows.\nRestore it, set hive.url as it was";
    return place.orElseThrow(
        () ->
            new Failure(
                ErrorCode.CONFIG,
                "The copy from "
                    + begun.source()
                    + " was interrupted, and that table "
                    + why
                    + ", or accept what is here: restate adopt --take-over"));
  }

  TableCatalog catalog(TableContext context) {
    return other.orElse(context.catalog());
  }

  Entry.ImportIntent newIntent(RunStamp run) {
    return new Entry.ImportIntent(run, name, describeOther().orElse(null));
  }

  boolean isSourceOf(Entry.ImportIntent intent) {
    return mayBeSourceOf(intent) && describeOther().equals(Optional.ofNullable(intent.catalog()));
  }

  /** Returns true if the copy was from this table, though its server may have moved since. */
  boolean mayBeSourceOf(Entry.ImportIntent intent) {
    return name.equals(intent.source()) && other.isEmpty() == (intent.catalog() == null);
  }

  Failure absent() {
    return usage(
        "There is no table "
            + name
            + " to copy from. Check --from-table"
            + describeOther().map(place -> ", and hive.url: restate has asked " + place).orElse("")
            + ".");
  }

  /** A metastore that is an Iceberg catalog too shows those tables to Hive, without their rows. */
  static boolean isShadow(StoredTable table) {
    return table.layout() != LayoutName.ICEBERG
        && table.property("table_type").filter("iceberg"::equalsIgnoreCase).isPresent();
  }

  private boolean exists(TableContext context) {
    return catalog(context).describe(name).filter(table -> !isShadow(table)).isPresent();
  }

  private Optional<String> describeOther() {
    return other.map(catalog -> catalog.kind() + " on " + catalog.server().orElse("this machine"));
  }

  private static String spell(TableContext context, List<SourcePlace> places) {
    return places.stream()
        .map(place -> place.catalog(context).kind() + ":" + place.name)
        .collect(joining(" or "));
  }

  private static Failure usage(String message) {
    return new Failure(ErrorCode.USAGE, message);
  }
}
