package restate.extension.completeness;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import restate.commit.Run;
import restate.extension.Auditor;
import restate.extension.Follower;
import restate.extension.RunContext;
import restate.ledger.Findings;
import restate.ledger.Ledger;

/**
 * Keeps what readers are told up to date at the end of a run: first the findings of {@code verify}
 * that the run may have mended, and then the markers.
 */
record ReadinessFollower(Optional<Markers> markers) implements Follower {
  @Override
  public void beforeChange(Ledger ledger) {
    markers.ifPresent(folder -> folder.beforeChange(ledger));
  }

  @Override
  public void follow(RunContext context) {
    Run run = context.run();

    run.unlessDryRun(
        () -> {
          try {
            context.extensions().in(Auditor.class).forEach(auditor -> auditAgain(auditor, context));
          } finally {
            if (markers.isPresent()) {
              run.checkLock();
              markers.get().update(run.ledger());
            }
          }
        });
  }

  @Override
  public boolean needsTable() {
    return false;
  }

  /** Repeats an extension's audit, if this run is the remedy for one of its findings. */
  private static void auditAgain(Auditor extension, RunContext context) {
    Run run = context.run();
    List<Findings.Finding> standing = Findings.standing(run.ledger());
    List<Findings.Finding> own =
        standing.stream().filter(finding -> finding.check().equals(extension.name())).toList();
    if (run.report().failure().isPresent()
        || own.stream()
            .noneMatch(finding -> finding.remedy().contains("restate " + run.command()))) {
      return;
    }
    boolean deep = own.stream().anyMatch(Findings.Finding::deep);
    List<Findings.Finding> now = new ArrayList<>(standing);
    now.removeAll(own);
    extension
        .audit(context.tableContext(), run.ledger(), context.table(), deep)
        .forEach(
            found -> found.toFinding(extension.name(), deep, run.ledger()).ifPresent(now::add));
    if (!now.equals(standing)) {
      run.record(new Findings.Found(run.stamp(), now));
    }
  }
}
