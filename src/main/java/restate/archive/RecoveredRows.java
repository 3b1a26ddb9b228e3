package restate.archive;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import restate.archive.landing.LandingFile;
import restate.error.Refusal;
import restate.error.Wording;
import restate.format.kafka.KafkaFile;
import restate.ledger.Ledger;
import restate.ledger.RetentionCutoffs;
import restate.ledger.Version;
import restate.model.FieldMapping;
import restate.model.MaskKey;
import restate.model.PeriodId;
import restate.model.ReadSettings;
import restate.model.ReadSpec;
import restate.model.RowShape;
import restate.model.Shaping;
import restate.report.PeriodResult;
import restate.report.RunReport;
import restate.storage.Location;

/**
 * Rows that are in the table but in no known file, because they were put in by other means or their
 * file is lost. They are copied from Hive into the archive as a file of JSON lines, so that the
 * period can be rebuilt from its files like any other.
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

  private static final ReadSettings SETTINGS = ReadSettings.of("jsonl", "UTF-8", '.');

  /**
   * Writes the export's JSON lines to a file that lasts for the run, and returns it as an input.
   */
  public PeriodRequest.Input fetch(RowShape shape, Location.Content export) {
    return inputOf(shape, scratch.get().draft(export));
  }

  /** Returns the input that reads a file of exported rows. */
  public static PeriodRequest.Input inputOf(RowShape shape, Location file) {
    ReadSpec spec =
        new ReadSpec(
            shape.columns(),
            List.of(),
            shape.eventTime(),
            ZoneOffset.UTC,
            SETTINGS,
            FieldMapping.NONE,
            Shaping.NONE);
    // It counts as a former landing file, so a reprocess with new files asks whether to keep it.
    return new PeriodRequest.Input(
        NAME,
        new Archive.ArchivedFile("", file.statExisting().size(), file),
        true,
        spec,
        PeriodResult.Source.ARCHIVE);
  }

  /** Returns the fingerprints of a file's rows, or throws a {@link Refusal} if it is unreadable. */
  public RowFingerprints rowsOf(PeriodId period, PeriodRequest.Input input) {
    return fingerprints(period, input, false);
  }

  private RowFingerprints fingerprints(
      PeriodId period, PeriodRequest.Input input, boolean timesAlone) {
    return RowFingerprints.of(
        input.open(period, maskKey, done -> {}),
        input.readSpec(),
        tableShape.get(),
        input.name().equals(NAME) ? RetentionCutoffs.NONE : ledger.cutoffs(),
        timesAlone);
  }

  /** Archives the lines whose rows have not been removed. Returns empty if there are none. */
  public Optional<PeriodRequest.Input> keep(
      PeriodId period, PeriodRequest.Input recovered, RowFingerprints rows) {
    if (rows.size() == 0) {
      return Optional.empty();
    }
    BitSet remaining = rows.remaining();
    Location rest =
        scratch
            .get()
            .draft(
                out -> {
                  try (BufferedReader lines =
                      new BufferedReader(
                          new InputStreamReader(recovered.copy().location().open(), UTF_8))) {
                    for (int at = 0; at < remaining.length(); at++) {
                      String line = lines.readLine();
                      if (remaining.get(at)) {
                        out.write((line + "\n").getBytes(UTF_8));
                      }
                    }
                  }
                });
    return Optional.of(store(period, rest, recovered));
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
    RowFingerprints rows = rowsOf(request.period(), recovered.get());
    int before = rows.size();
    for (PeriodRequest.Input arrival : arrivals) {
      RowFingerprints own = rowsOf(request.period(), arrival);
      long shared = rows.countPresent(own);
      if (KafkaFile.isLanded(arrival.name()) || shared == Math.min(own.size(), rows.size())) {
        rows.removeAnyPresent(own);
      } else if (request.kind().isAddition()
          && (shared > 0 || sharesMostTimes(request.period(), recovered.get(), arrival))) {
        throw inDoubt(request.period(), arrival.name());
      }
    }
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

  private boolean sharesMostTimes(
      PeriodId period, PeriodRequest.Input recovered, PeriodRequest.Input arrival) {
    RowFingerprints kept = fingerprints(period, recovered, true);
    RowFingerprints own = fingerprints(period, arrival, true);
    return 2 * kept.countPresent(own) > Math.min(own.size(), kept.size());
  }

  private static Refusal inDoubt(PeriodId period, String file) {
    return new Refusal(
        Wording.printable(file)
            + " has some of the rows, or most of the event times, that were recovered from the table, so it may be their lost file in another form.\nIf so: restate skip "
            + Wording.shellWord(file)
            + " --reason TEXT\nIf its rows are all new: restate reprocess --process-time "
            + period
            + " --missing keep");
  }
}
