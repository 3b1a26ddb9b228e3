package restate.commit.replace;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import restate.archive.PeriodRequest;
import restate.commit.Run;
import restate.error.Refusal;
import restate.error.Wording;
import restate.model.AddedColumn;
import restate.model.AddedColumns;
import restate.model.PeriodId;
import restate.model.ReadSpec;
import restate.model.Reject;
import restate.model.RowShape;
import restate.reconcile.RowArchiver;
import restate.rows.infer.FieldSurvey;
import restate.rows.infer.NewFields;
import restate.table.TableDefinition;

/**
 * Works out the columns that one batch adds. The first reject for a new field interrupts its
 * period. The period is then surveyed, and the batch is staged again with the proposed columns.
 */
final class NewColumns {
  private final RowArchiver archiver;
  private final Run run;
  private final SortedMap<PeriodId, NewFields> surveys = new TreeMap<>();
  private @Nullable Base base;
  private AddedColumns proposed = AddedColumns.NONE;

  /** The table as it was before any proposal. */
  private record Base(ReadSpec readSpec, RowShape shape, AddedColumns added) {}

  /** Interrupts the staging of a period that may need other columns. */
  static final class SurveyDue extends RuntimeException {
    private final transient PeriodRequest request;

    private SurveyDue(PeriodRequest request) {
      super(null, null, false, false);
      this.request = request;
    }
  }

  NewColumns(RowArchiver archiver) {
    this.archiver = archiver;
    this.run = archiver.run();
  }

  /** Stages a period, or throws {@link SurveyDue}. A file that is replayed adds no column. */
  void watch(PeriodRequest request, Runnable staging) {
    Set<String> watched =
        request.inputs().stream()
            .filter(input -> mayAdd(input) && !surveys.containsKey(request.period()))
            .map(PeriodRequest.Input::name)
            .collect(toSet());
    archiver
        .files()
        .rejects()
        .watch(
            reject -> {
              if (watched.contains(reject.file()) && callsForSurvey(reject)) {
                throw new SurveyDue(request);
              }
            });
    try {
      staging.run();
    } finally {
      archiver.files().rejects().watch(reject -> {});
    }
  }

  /** Reads the period for its new fields. Throws a {@link Refusal} if they cannot be added. */
  void survey(SurveyDue due) {
    if (base == null) {
      base = new Base(run.table().readSpec(), run.table().shape(), table().added());
    }
    ReadSpec readSpec = base.readSpec();
    PeriodId period = due.request.period();
    List<PeriodRequest.Input> inputs =
        due.request.inputs().stream()
            .filter(NewColumns::mayAdd)
            .map(input -> input.readWith(readSpec))
            .toList();
    NewFields found = new NewFields(readSpec, base.shape());
    for (PeriodRequest.Input input :
        archiver.files().admit(due.request.withInputs(inputs)).inputs()) {
      FieldSurvey.read(input.open(period, run.settings().shaping().maskKey(), done -> {}), found);
    }
    SortedMap<PeriodId, NewFields> all = new TreeMap<>(surveys);
    all.put(period, found);
    proposed = columnsOf(all.values(), proposed.names().size());
    surveys.put(period, found);
  }

  /** Withdraws what other periods than these have proposed. Returns true if that was anything. */
  boolean keepOnly(Predicate<PeriodId> periods) {
    AddedColumns before = proposed;
    if (surveys.keySet().removeIf(periods.negate())) {
      proposed = columnsOf(surveys.values(), Integer.MAX_VALUE);
    }
    return !proposed.equals(before);
  }

  /** Gives the table the proposed columns. Nothing may be staged meanwhile. */
  void propose() {
    table().propose(proposed);
  }

  /** Reports the columns, once the batch has claimed the table. */
  void report() {
    AddedColumns now = run.ledger().settings().addedColumns();
    if (!proposed.all().isEmpty() && now.plus(proposed).equals(now)) {
      run.report().added(proposed);
    }
  }

  /** Forgets the batch, with any columns that it has not added. */
  void reset() {
    surveys.clear();
    base = null;
    proposed = AddedColumns.NONE;
    propose();
  }

  /** Returns the refusal with what it has to do with added columns. */
  Refusal explain(PeriodId period, Refusal refusal) {
    List<String> lines = new ArrayList<>(List.of(refusal.getMessage()));
    NewFields own = surveys.get(period);
    AddedColumns wanted =
        own == null ? AddedColumns.NONE : columnsOf(List.of(own), Integer.MAX_VALUE);
    if (!wanted.all().isEmpty()) {
      lines.add("No column was added for it. It would add " + wanted + ".");
    }
    run.ledger().settings().addedColumns().all().stream()
        .filter(column -> column.field() != null && isAbout(refusal.getMessage(), column))
        .limit(1)
        .map(column -> adviceOn(column))
        .filter(advice -> !refusal.getMessage().contains(advice))
        .forEach(lines::add);
    return lines.size() == 1 ? refusal : new Refusal(String.join("\n", lines), refusal.badRows());
  }

  private static String adviceOn(AddedColumn column) {
    return Wording.printable(
            column.name()
                + " was added as "
                + column.type()
                + ", and keeps that type. To take these values, declare a column in its place, such as "
                + column.name()
                + "_text: {type: string, from: ")
        + Wording.quoted(String.valueOf(column.field()))
        + "}\nThen: restate reprocess --stale && restate load";
  }

  /** A value that does not fit a column which is only proposed can still change its type. */
  private boolean callsForSurvey(Reject reject) {
    return reject.lacksColumn()
        || proposed.all().stream().anyMatch(column -> isAbout(": " + reject.reason(), column));
  }

  private static boolean isAbout(String rejects, AddedColumn column) {
    return rejects.contains(": " + Wording.printable(column.name()) + " is ");
  }

  private AddedColumns columnsOf(Collection<NewFields> found, int accepted) {
    Base before = requireNonNull(base);
    return new NewFields(before.readSpec(), before.shape())
        .plus(found)
        .columns(before.added(), accepted);
  }

  private static boolean mayAdd(PeriodRequest.Input input) {
    return input.replayed() == null && input.readSpec().read().addsColumns();
  }

  private TableDefinition<?> table() {
    return run.table().definition();
  }
}
