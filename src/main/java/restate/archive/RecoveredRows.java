package restate.archive;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.BufferedReader;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import restate.archive.landing.LandingFile;
import restate.error.Refusal;
import restate.error.Wording;
import restate.format.catalog.Formats;
import restate.ledger.Ledger;
import restate.ledger.Version;
import restate.model.MaskKey;
import restate.model.PeriodId;
import restate.model.ReadSettings;
import restate.model.ReadSpec;
import restate.model.RowShape;
import restate.model.RowSink;
import restate.report.PeriodResult;
import restate.report.RunReport;
import restate.rows.RowReader;
import restate.rows.compare.RowFilter;
import restate.rows.compare.RowHasher;
import restate.rows.compare.RowSet;
import restate.storage.Location;

/**
 * Rows that are in the table but in no known file, because they were put in by other means or their
 * file is lost. They are copied from the table into the archive as a file of JSON lines, so that
 * the period can be rebuilt from its files like any other.
 */
public record RecoveredRows(
    Ledger ledger,
    Archive archive,
    Supplier<RowShape> tableShape,
    Optional<MaskKey> maskKey,
    Supplier<Location> scratch,
    RunReport report) {
  /** No landing file has this name, since names that start with an underscore are ignored. */
  public static final String NAME = Version.RECOVERED_ROWS;

  /**
   * Writes the export's JSON lines to a file that lasts for the run, and returns it as an input.
   */
  public PeriodRequest.Input fetch(RowShape shape, Location.Content export) {
    Location file = scratch.get().draft(export);
    Archive.ArchivedFile lines = new Archive.ArchivedFile("", file.statExisting().size(), file);
    ReadSpec readSpec = ReadSpec.plain(shape, ReadSettings.RECOVERED);
    // It counts as a former landing file, so a reprocess with new files asks whether to keep it.
    return new PeriodRequest.Input(NAME, lines, true, readSpec, PeriodResult.Source.ARCHIVE);
  }

  /**
   * Passes on a file's rows that have not expired, or throws a {@link Refusal} if it is unreadable.
   * Recovered rows are all passed on, so that their positions are those of their lines.
   */
  public void read(PeriodId period, PeriodRequest.Input input, RowSink sink) {
    RowReader.read(
        input.open(period, maskKey, done -> {}),
        input.readSpec(),
        tableShape.get(),
        input.name().equals(NAME) ? sink : RowFilter.from(ledger.cutoffs().table(), sink));
  }

  /** Returns the rows that {@link #read} gives. */
  public RowSet rowsOf(PeriodId period, PeriodRequest.Input input) {
    return RowSet.of(
        hashes -> read(period, input, RowHasher.of(tableShape.get().columns()).into(hashes)));
  }

  /** Archives the lines whose rows have not been removed. Returns empty if there are none. */
  public Optional<PeriodRequest.Input> keep(
      PeriodId period, PeriodRequest.Input recovered, RowSet rows) {
    if (rows.size() == 0) {
      return Optional.empty();
    }
    BitSet remaining = rows.positions();
    Location.Content rest =
        out -> {
          try (BufferedReader lines = recovered.copy().location().openText()) {
            for (int at = 0; at < remaining.length(); at++) {
              String line = lines.readLine();
              if (remaining.get(at)) {
                out.write((line + "\n").getBytes(UTF_8));
              }
            }
          }
        };
    return Optional.of(store(period, scratch.get().draft(rest), recovered));
  }

  /** Archives every line. */
  public PeriodRequest.Input keepWhole(PeriodId period, PeriodRequest.Input recovered) {
    return store(period, recovered.copy().location(), recovered);
  }

  private PeriodRequest.Input store(
      PeriodId period, Location lines, PeriodRequest.Input recovered) {
    LandingFile file = LandingFile.given(NAME, lines.statExisting());
    Archive.ArchivedFile copy =
        requireNonNull(archive.take(period, List.of(file), () -> {}).get(file));
    return new PeriodRequest.Input(
        NAME, copy, true, recovered.readSpec(), PeriodResult.Source.ARCHIVE);
  }

  /**
   * Removes rows that have been delivered again from the recovered file, so that they are not
   * doubled. The lost file may come again, and Kafka's records certainly do. A load refuses a file
   * that only resembles the recovered rows.
   */
  public PeriodRequest withoutRedelivered(PeriodRequest request) {
    Optional<PeriodRequest.Input> recovered =
        request.inputs().stream().filter(input -> input.name().equals(NAME)).findFirst();
    List<PeriodRequest.Input> arrivals =
        request.inputs().stream()
            .filter(input -> input.origin() != PeriodResult.Source.ARCHIVE)
            .toList();
    if (recovered.isEmpty() || arrivals.isEmpty()) {
      return request;
    }
    try (RowSet rows = rowsOf(request.period(), recovered.get())) {
      int before = rows.size();
      arrivals.forEach(arrival -> removeShared(request, rows, recovered.get(), arrival));
      if (rows.size() == before) {
        return request;
      }
      report.warn(
          "The new files of "
              + request.period()
              + " hold "
              + Wording.count((long) before - rows.size(), "row")
              + " that had been recovered from the table. They are kept once.");
      List<PeriodRequest.Input> inputs = new ArrayList<>(request.inputs());
      inputs.remove(recovered.get());
      keep(request.period(), recovered.get(), rows).ifPresent(inputs::add);
      return request.withInputs(inputs);
    }
  }

  private void removeShared(
      PeriodRequest request,
      RowSet rows,
      PeriodRequest.Input recovered,
      PeriodRequest.Input arrival) {
    try (RowSet own = rowsOf(request.period(), arrival)) {
      RowSet.Difference found = rows.compare(own);
      if (Formats.isLanded(arrival.name())
          || found.onlyHere().isEmpty()
          || found.onlyThere().isEmpty()) {
        rows.retain(found.onlyHere());
      } else if (request.kind().isAddition()
          && (found.onlyHere().cardinality() < rows.size()
              || sharesMostTimes(request.period(), recovered, arrival))) {
        throw inDoubt(request.period(), arrival.name());
      }
    }
  }

  private boolean sharesMostTimes(
      PeriodId period, PeriodRequest.Input recovered, PeriodRequest.Input arrival) {
    try (RowSet kept = timesOf(period, recovered);
        RowSet own = timesOf(period, arrival)) {
      long shared = (long) kept.size() - kept.compare(own).onlyHere().cardinality();
      return 2 * shared > Math.min(own.size(), kept.size());
    }
  }

  private RowSet timesOf(PeriodId period, PeriodRequest.Input input) {
    return RowSet.of(
        hashes ->
            read(
                period,
                input,
                rows ->
                    rows.forEach(
                        row -> hashes.accept(RowHasher.hash(row.eventTime().toString())))));
  }

  private static Refusal inDoubt(PeriodId period, String file) {
    return new Refusal(
        Wording.printable(file)
            + " has some of the rows, or most of the event times, that were recovered from the table, so it may be their lost file in another form.\nIf so: "
            + LandingFile.skipCommand(file)
            + "\nIf its rows are all new: restate reprocess --process-time "
            + period
            + " --missing keep");
  }
}
