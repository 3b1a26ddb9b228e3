package restate.report;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.slf4j.LoggerFactory;
import restate.error.Failure;
import restate.error.Pause;

/** Collects the findings of {@code doctor}. */
public final class Checkup {
  private final List<Diagnosis.Finding> findings = new ArrayList<>();

  /** Runs a test, which returns what it found or fails. Returns whether it passed. */
  @CanIgnoreReturnValue
  public boolean check(String name, Supplier<String> test) {
    int at = findings.size();
    try {
      findings.add(at, new Diagnosis.Finding(name, Diagnosis.Result.OK, test.get()));
      return true;
    } catch (Failure e) {
      findings.add(at, fault(name, e));
      return false;
    }
  }

  public void add(String name, Diagnosis.Result result, String message) {
    findings.add(new Diagnosis.Finding(name, result, message));
  }

  public void warn(String name, String message) {
    add(name, Diagnosis.Result.WARNING, message);
  }

  public void fail(String name, Failure failure) {
    findings.add(fault(name, failure));
  }

  /** Leaves out the checks that depend on one which has failed. */
  public void skip(String... names) {
    for (String name : names) {
      add(name, Diagnosis.Result.SKIPPED, "Mend the fault above first.");
    }
  }

  public Diagnosis diagnosis() {
    return new Diagnosis(findings);
  }

  private static Diagnosis.Finding fault(String name, Failure failure) {
    Pause.checkInterrupted();
    LoggerFactory.getLogger(Checkup.class).debug("The {} check failed", name, failure);
    return new Diagnosis.Finding(name, Diagnosis.Result.FAULT, failure.getMessage());
  }
}
