package restate.run;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import restate.config.Replace;
import restate.failure.Refusal;
import restate.failure.Wording;
import restate.hive.Catalog;
import restate.ledger.Ledger;
import restate.ledger.Version;
import restate.source.Archive;
import restate.source.Rejects;
import restate.time.ProcessTime;

/** Stages archived files again, and has Hive set them against the table row by row. */
public record ArchiveComparison(Workspace workspace, Ledger ledger, Target target, Census census) {
  /** So many periods are worth putting into one query. */
  public static final int PERIODS_PER_QUERY = 24;

  /** What is wrong with each of these versions that does not give exactly the table's rows. */
  public Map<ProcessTime, String> differences(List<Version> versions) {
    return differences(versions, Version::processTime, this::replay);
  }

  public boolean givesTableRows(Order order) {
    return differences(List.of(order), Order::period, Function.identity()).isEmpty();
  }

  private <T> Map<ProcessTime, String> differences(
      List<T> items, Function<T, ProcessTime> periodOf, Function<T, Order> orderOf) {
    Map<ProcessTime, String> differences = new TreeMap<>();
    PeriodReader reader =
        new PeriodReader(
            workspace, target.shape(), new Rejects(workspace.state(), true), ledger, warning -> {});
    try (StagingArea staging = new StagingArea(workspace, target, target.shape(), false)) {
      List<String> staged = new ArrayList<>();
      for (T item : items) {
        try {
          reader.read(orderOf.apply(item), 0, staging.files());
          staged.add(periodOf.apply(item).digits());
        } catch (Refusal refusal) {
          differences.put(
              periodOf.apply(item), "its files cannot be read again: " + refusal.getMessage());
        }
      }
      if (!staged.isEmpty()) {
        staging.attach();
        for (Catalog.RowDifference found :
            target
                .catalog()
                .compare(census.sql(staged), staging.table().rows(), staged, Optional.empty())) {
          differences.put(
              new ProcessTime(found.period()),
              Wording.count(found.onlyInTable(), "row")
                  + " only in the table, and "
                  + Wording.number(found.onlyInFiles())
                  + " only in the files");
        }
      }
    }
    return differences;
  }

  private Order replay(Version version) {
    Archive archive = new Archive(workspace.state(), true);
    List<Order.Input> inputs =
        version.files().stream()
            .map(file -> Order.Input.recorded(version, file, archive, workspace.landing()))
            .toList();
    return new Order(
        version.processTime(),
        version.kind(),
        null,
        Replace.OVERWRITE,
        inputs,
        version,
        List.of(),
        List.of());
  }
}
