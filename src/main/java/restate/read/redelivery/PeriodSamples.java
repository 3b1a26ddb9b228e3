package restate.read.redelivery;

import static java.util.stream.Collectors.toSet;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import restate.archive.PeriodRequest;
import restate.config.TableSettings;
import restate.error.Refusal;
import restate.error.Wording;
import restate.format.InputFile;
import restate.format.catalog.Formats;
import restate.model.ReadSpec;
import restate.model.RowShape;
import restate.model.RowSink;
import restate.model.UniqueKey;
import restate.report.PeriodResult;
import restate.rows.ReadResult;
import restate.rows.RowReader;

/**
 * Samples a period's files while they are read, if it has new ones that could repeat the others.
 */
public final class PeriodSamples {
  private final PeriodRequest request;
  private final TableSettings settings;
  private final Optional<RowSampler.Plan> plan;
  private final Map<String, FileSample> samples = new TreeMap<>();

  public PeriodSamples(PeriodRequest request, TableSettings settings) {
    this.request = request;
    this.settings = settings;
    this.plan = makePlan();
  }

  private Optional<RowSampler.Plan> makePlan() {
    int files = request.inputs().size();
    if (request.rowCheck().isEmpty() || files <= 1 || added().isEmpty()) {
      return Optional.empty();
    }
    List<String> key = settings.shaping().unique().map(UniqueKey::columns).orElse(List.of());
    return Optional.of(new RowSampler.Plan(commonColumns(), key, request.bytes(), files));
  }

  /** Returns how to sample the files, or empty if there is nothing to compare. */
  public Optional<RowSampler.Plan> plan() {
    return plan;
  }

  /** Reads a file into the sink, and samples it if there is a plan. */
  public ReadResult read(InputFile file, ReadSpec readSpec, RowShape shape, RowSink sink) {
    if (plan.isEmpty()) {
      return RowReader.read(file, readSpec, shape, sink);
    }
    RowSampler sampler = new RowSampler(plan.get(), file.size(), shape, sink);
    ReadResult result = RowReader.read(file, readSpec, shape, sampler);
    add(file.name(), sampler.sample());
    return result;
  }

  /** Adds the sample of a file, or of a part of one. */
  public void add(String file, FileSample sample) {
    samples.merge(file, sample, FileSample::plus);
  }

  /** Throws a {@link Refusal} if a new file looks like a redelivery, or warns if that is set. */
  public void judge(Consumer<String> warnings) {
    if (samples.size() < request.inputs().size() || plan.isEmpty()) {
      return;
    }
    Set<String> gone = request.rowCheck().orElseThrow().leftLanding();
    RedeliveryCheck.Finding finding =
        new RedeliveryCheck(samples, added(), gone, settings.source().move()).find().orElse(null);
    if (finding == null) {
      return;
    }
    boolean allGone = gone.containsAll(finding.others());
    String text =
        Wording.printable(finding.file())
            + " "
            + finding.reason()
            + " "
            + Wording.some(finding.others())
            + (allGone ? ", which landing no longer has." : ".");
    if (settings.shaping().refusesRedelivery()) {
      throw new Refusal(
          text + " It may be the same delivery again.\n" + choices(finding.file(), allGone));
    }
    warnings.accept(text + " Both are loaded.");
  }

  private String choices(String file, boolean allGone) {
    boolean given =
        request.inputs().stream()
            .anyMatch(
                input -> input.name().equals(file) && input.origin() == PeriodResult.Source.GIVEN);
    String reprocess =
        "restate reprocess --process-time "
            + request.period()
            + (given ? " --from DIR" : "")
            + " --missing ";
    return "To replace the old rows"
        + (allGone || given ? "" : ", take the old files out of landing, then")
        + ": "
        + reprocess
        + "drop\nTo keep both: "
        + reprocess
        + "keep"
        + (given
            ? ""
            : "\nTo leave it out: restate skip " + Wording.shellWord(file) + " --reason TEXT")
        + "\nIf the rows of this feed truly repeat, set source.redelivery: warn.";
  }

  /**
   * Returns the columns that a record fills alike in every file. An older file may be read with
   * fewer columns, and then has more fields in {@code $rest}. The event time is hashed on its own.
   */
  private List<String> commonColumns() {
    List<ReadSpec> specs =
        request.inputs().stream().map(PeriodRequest.Input::readSpec).distinct().toList();
    ReadSpec first = specs.get(0);
    boolean sameColumns = specs.stream().allMatch(spec -> spec.names().equals(first.names()));
    List<String> common = new ArrayList<>(first.names());
    for (ReadSpec spec : specs) {
      common.retainAll(spec.names());
      common.remove(spec.eventTime());
      common.removeIf(spec.mapping()::isPlaceInFile);
      common.removeIf(name -> !sameColumns && spec.mapping().isRest(name));
    }
    return common;
  }

  /** Kafka's records have offsets, which already keep any from being landed twice. */
  private Set<String> added() {
    return request.inputs().stream()
        .filter(input -> input.origin() != PeriodResult.Source.ARCHIVE)
        .map(PeriodRequest.Input::name)
        .filter(name -> !Formats.isLanded(name))
        .collect(toSet());
  }
}
