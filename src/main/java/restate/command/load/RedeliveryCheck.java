package restate.command.load;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Lists;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import restate.config.TableSettings;
import restate.error.Refusal;
import restate.error.Wording;
import restate.input.kafka.KafkaFile;
import restate.input.landing.Landing;
import restate.input.landing.LandingFile;
import restate.ledger.Version;
import restate.model.ProcessTime;
import restate.report.RunReport;

/** Notices a producer that has replaced a period's files with others of new names. */
final class RedeliveryCheck {
  private RedeliveryCheck() {}

  /** Warns of new files beside which loaded ones have left landing, or throws a {@link Refusal}. */
  static void check(
      Version current,
      List<LandingFile> fresh,
      Landing landing,
      TableSettings settings,
      boolean forced,
      RunReport report) {
    Optional<Boolean> refuse = settings.shaping().refuseRedelivery();
    // With archive: move every loaded file leaves landing, so that alone is no reason for a
    // warning.
    if ((refuse.isEmpty() && settings.source().move())
        || fresh.stream().allMatch(file -> KafkaFile.isLanded(file.name()))) {
      return;
    }
    ProcessTime period = current.processTime();
    Set<String> present = landing.files(period).stream().map(LandingFile::name).collect(toSet());
    List<String> gone =
        current.files().stream()
            .filter(
                file ->
                    file.inLanding()
                        && !file.name().equals(Version.RECOVERED_ROWS)
                        && !present.contains(file.name()))
            .map(Version.SourceFile::name)
            .toList();
    if (gone.isEmpty()) {
      return;
    }
    String finding =
        Wording.some(Lists.transform(fresh, LandingFile::name))
            + " is new for "
            + period
            + ", and "
            + Wording.some(gone)
            + " has left landing, so it may be a redelivery of the same rows.\nTo replace the old files: restate reprocess --process-time "
            + period
            + " --missing drop";
    if (refuse.orElse(false) && !forced) {
      throw new Refusal(
          finding
              + "\nTo keep both, pass --missing keep instead. This is refused because of source.redelivery.");
    }
    report.warn(finding.replace(".\n", ". Both are loaded. "));
  }
}
