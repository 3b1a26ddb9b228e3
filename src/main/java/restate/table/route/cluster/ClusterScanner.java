package restate.table.route.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.groupingBy;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.ObjLongConsumer;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;
import restate.config.SourceSettings;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Refusal;
import restate.error.Wording;
import restate.input.InputFile;
import restate.input.ReadResult;
import restate.input.RowReader;
import restate.input.RowSink;
import restate.input.csv.SimpleCsvFile;
import restate.input.values.IsoTimes;
import restate.model.ProcessTime;
import restate.model.ReadSpec;
import restate.model.RowShape;
import restate.storage.Location;

/** One attempt's scans. It accounts for every byte of each file that Hive has read. */
final class ClusterScanner implements AutoCloseable {
  /** The limit for one period. Odd lines are fetched singly, and held until their file is done. */
  private static final int MOST_ODD_LINES = 100_000;

  private static final long MOST_ODD_BYTES = 32L * 1024 * 1024;

  /** A test file that shows whether Hadoop still ends a line at a lone carriage return. */
  private static final byte[] CANARY = "\u0000\r\u0000\n".getBytes(UTF_8);

  private final ScanTable table;
  private final Location folder;
  private final RowShape shape;
  private final SourceSettings settings;
  private int nextNumber;

  /** A file, and how it is to be read. */
  record Source(InputFile file, ReadSpec readSpec) {}

  /** The state of a file after the scan. */
  sealed interface Outcome {}

  /** Hive has staged the file's standard lines. The others, its odd lines, are yet to be read. */
  record InPlace(
      Source source, int number, List<ScanTable.Count> hours, List<SimpleCsvFile.Place> odd)
      implements Outcome {}

  /** All of the file's records have gone to the sink. */
  record Judged(ReadResult reading) implements Outcome {}

  /** The client must read the whole file. */
  record NotInPlace(String why) implements Outcome {}

  private record Numbered(Source source, int number, long firstRowAt) {}

  ClusterScanner(ScanTable table, Location folder, RowShape shape, SourceSettings settings) {
    this.table = table;
    this.folder = folder;
    this.shape = shape;
    this.settings = settings;
  }

  /** Has Hive scan the files, and returns the outcomes by file name. */
  Map<String, Outcome> scan(ProcessTime period, List<Source> sources) {
    Map<String, Outcome> outcomes = new HashMap<>();
    Map<LineShape, List<Numbered>> alike = new LinkedHashMap<>();
    int canary = nextNumber++;
    for (Source source : sources) {
      ScanEligibility.Verdict verdict = ScanEligibility.of(source.file(), source.readSpec(), shape);
      outcomes.put(source.file().name(), new NotInPlace(verdict.why()));
      verdict
          .shape()
          .filter(any -> source.file().size() > 0)
          .map(lines -> alike.computeIfAbsent(lines, key -> new ArrayList<>()))
          .ifPresent(files -> files.add(new Numbered(source, nextNumber++, verdict.firstRowAt())));
    }
    if (!alike.isEmpty()) {
      send(period, alike, canary);
      List<Numbered> files = alike.values().stream().flatMap(List::stream).toList();
      collect(period, files, canary, outcomes);
    }
    return outcomes;
  }

  /** Sends the odd lines to the sink, and gives the counter a time and row count for each hour. */
  Outcome readOddLines(InPlace scanned, RowSink sink, ObjLongConsumer<Instant> counter) {
    Source source = scanned.source();
    BufferedRowSink held = new BufferedRowSink();
    ReadResult result;
    try {
      result = RowReader.readLines(source.file(), source.readSpec(), shape, scanned.odd(), held);
    } catch (SimpleCsvFile.NotLineByLine e) {
      return disregard(scanned.number(), String.valueOf(e.getMessage()));
    }
    if (!UTF_8.name().equals(result.dialect().encoding())) {
      return disregard(scanned.number(), "it is not UTF-8");
    }
    for (ScanTable.Count hour : scanned.hours()) {
      counter.accept(IsoTimes.fromHive(hour.time()).orElseThrow(), hour.lines());
    }
    held.passTo(sink);
    return new Judged(result);
  }

  @Override
  public void close() {
    folder.deleteQuietly();
  }

  private void send(ProcessTime period, Map<LineShape, List<Numbered>> alike, int canary) {
    Location probe = folder.child("canary");
    probe.create(CANARY);
    Map<Integer, Location> listed = new HashMap<>(Map.of(canary, probe));
    alike.forEach(
        (lines, files) -> {
          files.forEach(file -> listed.put(file.number(), file.source().file().location()));
          table.scan(period, lines, folder.child("list-" + files.get(0).number()), listed);
          listed.clear();
        });
  }

  private void collect(
      ProcessTime period, List<Numbered> files, int canary, Map<String, Outcome> outcomes) {
    long limit = (files.size() + 1L) * (settings.maxEventHours() + 2L);
    List<ScanTable.Count> all =
        table.count(canary, settings.period().end(period, settings.nameZone()), limit);
    Map<Integer, List<ScanTable.Count>> counts =
        all.stream().collect(groupingBy(ScanTable.Count::file));
    if (all.size() == limit) {
      throw new Refusal(
          "Its rows are in more event hours than source.max-event-hours allows.\nCorrect their"
              + " times, or raise that. To find them: restate check FILE");
    }
    checkCanary(counts.getOrDefault(canary, List.of()));
    Set<Integer> fetched = new TreeSet<>();
    long room = MOST_ODD_LINES;
    for (Numbered file : files) {
      long odd = sum(counts.get(file.number()), ScanTable.Count::odd);
      if (odd > 0 && odd <= room) {
        fetched.add(file.number());
        room -= odd;
      }
    }
    Map<Integer, List<ScanTable.OddLine>> odd =
        table.oddLines(fetched).stream().collect(groupingBy(ScanTable.OddLine::file));
    for (Numbered file : files) {
      outcomes.put(
          file.source().file().name(),
          account(
              file,
              counts.getOrDefault(file.number(), List.of()),
              odd.getOrDefault(file.number(), List.of())));
    }
  }

  private Outcome account(
      Numbered file, List<ScanTable.Count> counts, List<ScanTable.OddLine> oddLines) {
    long size = file.source().file().size();
    List<SimpleCsvFile.Place> places =
        oddLines.stream()
            .map(
                line ->
                    new SimpleCsvFile.Place(
                        line.number(),
                        Math.max(line.start(), file.firstRowAt()),
                        line.end().orElse(size)))
            .filter(place -> place.start() < place.end())
            .sorted(Comparator.comparingLong(SimpleCsvFile.Place::number))
            .toList();
    long oddBytes = places.stream().mapToLong(place -> place.end() - place.start()).sum();
    if (oddLines.size() < sum(counts, ScanTable.Count::odd) || oddBytes > MOST_ODD_BYTES) {
      return disregard(file.number(), "too many of its lines are not in the plain form");
    }
    if (counts.stream().anyMatch(count -> count.longest() > SimpleCsvFile.LONGEST_LINE)) {
      return disregard(file.number(), "it has a very long line");
    }
    // Each standard line is counted with a line break, which the last line may lack.
    long surplus = file.firstRowAt() + sum(counts, ScanTable.Count::bytes) + oddBytes - size;
    if (surplus != 0 && (surplus != 1 || file.source().file().endsInLineFeed())) {
      throw new Failure(
          ErrorCode.COUNT_MISMATCH,
          "Hive's lines of "
              + Wording.printable(file.source().file().name())
              + " add up to "
              + Wording.count(size + surplus, "byte")
              + " instead of "
              + Wording.number(size)
              + ". No rows were changed.\nSee that the server reads the same file at "
              + Wording.printable(file.source().file().location().uri())
              + ", or pass --route staged.");
    }
    return new InPlace(
        file.source(),
        file.number(),
        counts.stream().filter(count -> !count.time().isEmpty()).toList(),
        places);
  }

  private Outcome disregard(int number, String why) {
    table.disregard(number);
    return new NotInPlace(why);
  }

  private static void checkCanary(List<ScanTable.Count> counts) {
    if (sum(counts, ScanTable.Count::lines) != 1) {
      throw new Failure(
          ErrorCode.CONFIG,
          "This server does not split lines at line feeds alone, so it could misread a file. No rows"
              + " were changed.\nAdd textinputformat.record.delimiter: \"${line.separator}\" to"
              + " hive.settings, or use another route.");
    }
  }

  private static long sum(
      @Nullable List<ScanTable.Count> counts, ToLongFunction<ScanTable.Count> part) {
    return counts == null ? 0 : counts.stream().mapToLong(part).sum();
  }
}
